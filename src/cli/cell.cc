#include "cli/cell.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>

#include "base/error.h"
#include "base/uuid.h"
#include "cli/escape.h"
#include "format/value_codec.h"
#include "format/variant.h"
#include "sql/wide_integer.h"

namespace bergy::cli {
namespace {

constexpr int64_t kMillion = 1'000'000;
constexpr int64_t kBillion = 1'000'000'000;

template <typename Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

template <typename Number>
Number number_at(const arrow::Array& array, int64_t row) {
  return array.data()->GetValues<Number>(1)[row];
}

CellKind append_text(std::string& out, std::string_view text) {
  out += text;
  return CellKind::Text;
}

// In the fewest digits that read back exactly.
CellKind append_number(std::string& out, auto number) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  return CellKind::Json;
}

CellKind append_floating(std::string& out, auto number) {
  if (std::isnan(number)) return append_text(out, "NaN");
  if (std::isinf(number)) return append_text(out, number > 0 ? "Infinity" : "-Infinity");
  const size_t start = out.size();
  append_number(out, number);
  if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  return CellKind::Json;
}

CellKind append_as(std::string& out, TypeKind kind, int64_t value) {
  return append_text(out, format_value({.kind = kind}, value));
}

// DuckDB's infinite dates and timestamps are the largest number and its negation.
template <typename Number>
bool append_if_infinite(std::string& out, Number value) {
  constexpr Number kLargest = std::numeric_limits<Number>::max();
  if (value != kLargest && value != -kLargest) return false;
  out += value > 0 ? "infinity" : "-infinity";
  return true;
}

CellKind append_date(std::string& out, int32_t days) {
  return append_if_infinite(out, days) ? CellKind::Text : append_as(out, TypeKind::Date, days);
}

CellKind append_timestamp(std::string& out, const arrow::Array& array, int64_t row) {
  const auto& type = static_cast<const arrow::TimestampType&>(*array.type());
  auto value = number_at<int64_t>(array, row);
  if (append_if_infinite(out, value)) return CellKind::Text;
  const bool zoned = !type.timezone().empty();
  if (type.unit() == arrow::TimeUnit::NANO) {
    return append_as(out, zoned ? TypeKind::TimestampTzNs : TypeKind::TimestampNs, value);
  }
  if (type.unit() != arrow::TimeUnit::MICRO &&
      __builtin_mul_overflow(value, type.unit() == arrow::TimeUnit::MILLI ? 1000 : kMillion,
                             &value)) {
    fail(ErrorKind::Unsupported, "a timestamp lies too far from 1970 to be printed");
  }
  return append_as(out, zoned ? TypeKind::TimestampTz : TypeKind::Timestamp, value);
}

// With six digits, or nine where they matter, or none.
std::string fraction_of_second(int64_t nanoseconds) {
  if (nanoseconds == 0) return "";
  if (nanoseconds % 1000 == 0) return format_text(".{:06}", nanoseconds / 1000);
  return format_text(".{:09}", nanoseconds);
}

CellKind append_time(std::string& out, const arrow::Array& array, int64_t row) {
  const auto value = number_at<int64_t>(array, row);
  if (static_cast<const arrow::Time64Type&>(*array.type()).unit() == arrow::TimeUnit::MICRO) {
    return append_as(out, TypeKind::Time, value);
  }
  append_as(out, TypeKind::Time, value / kBillion * kMillion);
  return append_text(out, fraction_of_second(value % kBillion));
}

// "P1Y2M3DT4H5M6.500000S". Each part has its own sign.
CellKind append_interval(std::string& out, arrow::MonthDayNanoIntervalType::MonthDayNanos value) {
  const auto part = [](int64_t count, char unit) {
    return count == 0 ? "" : std::to_string(count) + unit;
  };
  const std::string date =
      part(value.months / 12, 'Y') + part(value.months % 12, 'M') + part(value.days, 'D');
  const int64_t minutes = value.nanoseconds / (60 * kBillion);
  const int64_t rest = value.nanoseconds % (60 * kBillion);
  std::string time = part(minutes / 60, 'H') + part(minutes % 60, 'M');
  if (rest != 0 || (date.empty() && time.empty())) {
    time += format_text("{}{}{}S", rest < 0 ? "-" : "", std::abs(rest) / kBillion,
                        fraction_of_second(std::abs(rest) % kBillion));
  }
  return append_text(out, 'P' + date + (time.empty() ? "" : 'T' + time));
}

CellKind append_decimal(std::string& out, const arrow::Array& array, int64_t row) {
  const auto& type = static_cast<const arrow::Decimal128Type&>(*array.type());
  Int128 unscaled = 0;
  std::memcpy(&unscaled, as<arrow::Decimal128Array>(array).GetValue(row), sizeof unscaled);
  const Type decimal{
      .kind = TypeKind::Decimal, .precision = type.precision(), .scale = type.scale()};
  return append_text(out, format_value(decimal, unscaled));
}

template <typename Array>
CellKind append_list(std::string& out, const arrow::Array& array, int64_t row) {
  const auto& list = as<Array>(array);
  out += '[';
  for (int64_t index = 0; index < list.value_length(row); ++index) {
    if (index > 0) out += ',';
    append_json(out, *list.type()->field(0), *list.values(), list.value_offset(row) + index);
  }
  out += ']';
  return CellKind::Json;
}

// Quotes the key that `out` ends with, and adds its value.
void finish_member(std::string& out, size_t key_start, const arrow::StructArray& parent, int index,
                   int64_t row) {
  quote_json(out, key_start);
  out += ':';
  append_json(out, *parent.type()->field(index), *parent.field(index), row);
}

CellKind append_struct(std::string& out, const arrow::StructArray& array, int64_t row) {
  out += '{';
  for (int index = 0; index < array.num_fields(); ++index) {
    if (index > 0) out += ',';
    const size_t start = out.size();
    const std::string& name = array.type()->field(index)->name();
    // The fields of DuckDB's `(1, 'a')` have no names.
    out += name.empty() ? std::to_string(index + 1) : name;
    finish_member(out, start, array, index, row);
  }
  out += '}';
  return CellKind::Json;
}

CellKind append_map(std::string& out, const arrow::MapArray& map, int64_t row) {
  const auto& entries = as<arrow::StructArray>(*map.values());
  out += '{';
  for (int64_t index = 0; index < map.value_length(row); ++index) {
    if (index > 0) out += ',';
    const size_t start = out.size();
    append_cell(out, *entries.field(0), map.value_offset(row) + index);
    finish_member(out, start, entries, 1, map.value_offset(row) + index);
  }
  out += '}';
  return CellKind::Json;
}

CellKind append_extension(std::string& out, const arrow::ExtensionArray& array, int64_t row) {
  const std::string name = array.extension_type()->extension_name();
  const arrow::Array& storage = *array.storage();
  if (name == "arrow.uuid") {
    return append_text(out, format_uuid(as<arrow::FixedSizeBinaryArray>(storage).GetView(row)));
  }
  if (name == "arrow.parquet.variant") {
    const auto part = [&](int index) {
      return as<arrow::BinaryArray>(*as<arrow::StructArray>(storage).field(index)).GetView(row);
    };
    out += variant_to_json(part(0), part(1));
    return CellKind::Json;
  }
  return append_cell(out, storage, row);
}

CellKind append_composite(std::string& out, const arrow::Array& array, int64_t row) {
  using Id = arrow::Type;
  switch (array.type_id()) {
    case Id::LIST: return append_list<arrow::ListArray>(out, array, row);
    case Id::LARGE_LIST: return append_list<arrow::LargeListArray>(out, array, row);
    case Id::FIXED_SIZE_LIST: return append_list<arrow::FixedSizeListArray>(out, array, row);
    case Id::STRUCT: return append_struct(out, as<arrow::StructArray>(array), row);
    case Id::MAP: return append_map(out, as<arrow::MapArray>(array), row);
    case Id::EXTENSION: return append_extension(out, as<arrow::ExtensionArray>(array), row);
    case Id::SPARSE_UNION: {
      const auto& choices = as<arrow::SparseUnionArray>(array);
      return append_cell(out, *choices.field(choices.child_id(row)), row);
    }
    case Id::DICTIONARY: {
      const auto& coded = as<arrow::DictionaryArray>(array);
      return append_cell(out, *coded.dictionary(), coded.GetValueIndex(row));
    }
    // Arrow has more types than tables and queries give.
    default:
      throw Error(ErrorKind::Unsupported,
                  format_text("values of type {} cannot be printed", array.type()->ToString()),
                  {.hint = "Cast them to text, or use --format arrow."});
  }
}

}  // namespace

CellKind append_cell(std::string& out, const arrow::Array& array, int64_t row) {
  using Id = arrow::Type;
  if (array.IsNull(row)) return CellKind::Null;
  switch (array.type_id()) {
    case Id::BOOL:
      out += as<arrow::BooleanArray>(array).Value(row) ? "true" : "false";
      return CellKind::Json;
    case Id::INT8: return append_number(out, number_at<int8_t>(array, row));
    case Id::INT16: return append_number(out, number_at<int16_t>(array, row));
    case Id::INT32: return append_number(out, number_at<int32_t>(array, row));
    case Id::INT64: return append_number(out, number_at<int64_t>(array, row));
    case Id::UINT8: return append_number(out, number_at<uint8_t>(array, row));
    case Id::UINT16: return append_number(out, number_at<uint16_t>(array, row));
    case Id::UINT32: return append_number(out, number_at<uint32_t>(array, row));
    case Id::UINT64: return append_number(out, number_at<uint64_t>(array, row));
    case Id::FLOAT: return append_floating(out, number_at<float>(array, row));
    case Id::DOUBLE: return append_floating(out, number_at<double>(array, row));
    case Id::DECIMAL128: return append_decimal(out, array, row);
    case Id::DATE32: return append_date(out, number_at<int32_t>(array, row));
    case Id::TIME64: return append_time(out, array, row);
    case Id::TIMESTAMP: return append_timestamp(out, array, row);
    case Id::INTERVAL_MONTH_DAY_NANO:
      return append_interval(out, as<arrow::MonthDayNanoIntervalArray>(array).Value(row));
    case Id::STRING: return append_text(out, as<arrow::StringArray>(array).GetView(row));
    case Id::LARGE_STRING: return append_text(out, as<arrow::LargeStringArray>(array).GetView(row));
    case Id::BINARY: return append_text(out, to_hex(as<arrow::BinaryArray>(array).GetView(row)));
    case Id::LARGE_BINARY:
      return append_text(out, to_hex(as<arrow::LargeBinaryArray>(array).GetView(row)));
    case Id::FIXED_SIZE_BINARY:
      return append_text(out, to_hex(as<arrow::FixedSizeBinaryArray>(array).GetView(row)));
    default: return append_composite(out, array, row);
  }
}

void append_json(std::string& out, const arrow::Field& field, const arrow::Array& array,
                 int64_t row) {
  const size_t start = out.size();
  switch (append_cell(out, array, row)) {
    case CellKind::Null: out += "null"; break;
    case CellKind::Json: break;
    case CellKind::Text:
      if (!sql::is_wide_integer(field)) quote_json(out, start);
      break;
  }
}

}  // namespace bergy::cli
