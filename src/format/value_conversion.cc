#include "format/value_conversion.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/uuid.h"
#include "format/calendar.h"
#include "format/decimal.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using enum TypeKind;

bool is_exact_number(TypeKind kind) { return kind == Int || kind == Long || kind == Decimal; }
bool is_bytes(TypeKind kind) { return kind == Binary || kind == Fixed || kind == Uuid; }

struct Range {
  Int128 least;
  Int128 greatest;

  bool contains(Int128 number) const { return number >= least && number <= greatest; }
};

// Of a type whose values are whole numbers of some unit.
Range range_of(const Type& type) {
  if (type.kind == Decimal)
    return {1 - power_of_ten(type.precision), power_of_ten(type.precision) - 1};
  if (type.kind == Int || type.kind == Date) return {INT32_MIN, INT32_MAX};
  if (type.kind == Time) return {0, kNanosPerDay / nanos_per_unit(Time) - 1};
  return {INT64_MIN, INT64_MAX};
}

Placement exactly(Value value) { return {.floor = std::move(value), .exact = true}; }

Placement place_scaled(const Scaled& number, const Type& to) {
  const Range range = range_of(to);
  if (number.floor < range.least) return {};
  const Int128 floor = std::min(number.floor, range.greatest);
  return {.floor = to.kind == Decimal ? Value(floor) : Value(static_cast<int64_t>(floor)),
          .exact = number.exact && floor == number.floor};
}

Placement place_nanos(Int128 nanos, const Type& to) {
  const int64_t unit = nanos_per_unit(to.kind);
  return place_scaled({.floor = floor_divide(nanos, unit), .exact = nanos % unit == 0}, to);
}

Placement place_bytes(std::string bytes, const Type& to) {
  if (to.kind != Fixed && to.kind != Uuid) return exactly(std::move(bytes));
  const size_t length = to.kind == Uuid ? 16 : to.length;
  const size_t given = bytes.size();
  bytes.resize(length);
  if (given >= length) return {.floor = std::move(bytes), .exact = given == length};
  // Padded with zeros it is the least value above, so count down by one.
  for (size_t i = length; i-- > 0;) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    bytes[i] = static_cast<char>(byte - 1);
    if (byte != 0) return {.floor = std::move(bytes)};
  }
  return {};
}

std::optional<Placement> place_double(double number, const Type& to) {
  if (to.kind == Double || (to.kind == Float && std::isnan(number))) return exactly(number);
  if (to.kind == Float) {
    auto floor = static_cast<float>(number);
    if (floor > number) floor = std::nextafter(floor, -std::numeric_limits<float>::infinity());
    return Placement{.floor = double{floor}, .exact = floor == number};
  }
  if (!is_exact_number(to.kind) || std::isnan(number)) return std::nullopt;
  // A fraction counts as the digits that were written for it, so 0.1 is the decimal 0.1.
  number = std::clamp(number, -1e39, 1e39);
  const std::string digits =
      number == std::trunc(number) ? format_text("{:.0f}", number) : format_text("{}", number);
  return place_scaled(parse_decimal(digits, to.scale).value(), to);
}

template <typename Floating>
std::optional<Placement> parse_floating(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Floating number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc() || end != text.end()) return std::nullopt;
  return exactly(double{number});
}

std::optional<Placement> place_text(std::string_view text, const Type& to) {
  if (to.kind == String) return exactly(std::string(text));
  text = trim(text);
  switch (to.kind) {
    case Boolean:
      if (equals_ignoring_case(text, "true")) return exactly(true);
      if (equals_ignoring_case(text, "false")) return exactly(false);
      break;
    case Int:
    case Long:
    case Decimal:
      if (const auto number = parse_decimal(text, to.scale)) return place_scaled(*number, to);
      break;
    case Float: return parse_floating<float>(text);
    case Double: return parse_floating<double>(text);
    case Time:
      if (const auto nanos = parse_time_of_day(text)) return place_nanos(*nanos, to);
      break;
    case Date:
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs:
      if (const auto nanos = parse_instant(text)) return place_nanos(*nanos, to);
      break;
    case Uuid:
      if (auto bytes = parse_uuid(text)) return exactly(std::move(*bytes));
      break;
    case Fixed:
    case Binary:
    case Geometry:
    case Geography:
      if (auto bytes = from_hex(text)) return place_bytes(std::move(*bytes), to);
      break;
    case String:
    case Unknown:
    case Variant:
    case Struct:
    case List:
    case Map: break;
  }
  return std::nullopt;
}

std::optional<Placement> try_place(const Value& value, const Type& from, const Type& to) {
  if (const auto* bytes = std::get_if<std::string>(&value)) {
    if (from.kind == String) return place_text(*bytes, to);
    if (is_bytes(from.kind) && is_bytes(to.kind)) return place_bytes(*bytes, to);
  } else if (const auto* real = std::get_if<double>(&value)) {
    return place_double(*real, to);
  } else if (const auto* count = std::get_if<int64_t>(&value)) {
    if (is_exact_number(from.kind) && (to.kind == Int || to.kind == Long)) {
      return place_scaled({.floor = *count}, to);
    }
    if ((is_date_or_timestamp(from.kind) && is_date_or_timestamp(to.kind)) ||
        (from.kind == Time && to.kind == Time)) {
      return place_nanos(Int128{*count} * nanos_per_unit(from.kind), to);
    }
  }
  if (is_exact_number(from.kind) && (is_exact_number(to.kind) || to.is_floating())) {
    return place_text(format_value(from, value), to);
  }
  if (from == to && is_value_of(to, value)) return exactly(value);
  return std::nullopt;
}

std::string_view example_of(TypeKind kind) {
  if (kind == Date) return "Write it like 2026-09-24.";
  if (kind == Time) return "Write it like 10:30:00.";
  if (is_timestamp(kind)) return "Write it like 2026-09-24 10:30:00.";
  if (kind == Binary || kind == Fixed) return "Write bytes in hexadecimal.";
  return "";
}

bool are_values_of(const Type& type, const std::vector<Value>& items) {
  if (type.fields.empty()) return items.empty();
  if (type.kind == Struct && items.size() > type.fields.size()) return false;
  if (type.kind == Map && items.size() % 2 != 0) return false;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!is_value_of(type.fields[i % type.fields.size()].type, items[i])) return false;
  }
  return true;
}

}  // namespace

Placement place_value(const Value& value, const Type& from, const Type& to) {
  if (auto placement = try_place(value, from, to)) return std::move(*placement);
  throw Error(ErrorKind::InvalidArgument,
              format_text("The {} '{}' is not a value of type {}", to_string(from),
                          format_value(from, value), to_string(to)),
              {.hint = std::string(example_of(to.kind))});
}

Value convert_value(const Value& value, const Type& from, const Type& to) {
  if (value.is_null()) return value;
  if (const auto* number = std::get_if<double>(&value); number != nullptr && to.kind == Float) {
    const auto nearest = static_cast<float>(*number);
    if (std::isinf(nearest) == std::isinf(*number)) return double{nearest};
  }
  Placement placement = place_value(value, from, to);
  if (!placement.exact) {
    fail(ErrorKind::InvalidArgument, "'{}' does not fit type {}", format_value(from, value),
         to_string(to));
  }
  return std::move(*placement.floor);
}

Value parse_value(const Type& type, std::string_view text) {
  return convert_value(std::string(text), {.kind = String}, type);
}

bool is_value_of(const Type& type, const Value& value) {
  if (value.is_null()) return true;
  const auto* bytes = std::get_if<std::string>(&value);
  switch (type.kind) {
    case Boolean: return std::holds_alternative<bool>(value);
    case Int:
    case Long:
    case Date:
    case Time:
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs:
      return std::holds_alternative<int64_t>(value) &&
             range_of(type).contains(std::get<int64_t>(value));
    case Float:
    case Double: return std::holds_alternative<double>(value);
    case Decimal:
      return std::holds_alternative<Int128>(value) &&
             range_of(type).contains(std::get<Int128>(value));
    case String:
    case Binary:
    case Geometry:
    case Geography: return bytes != nullptr;
    case Uuid: return bytes != nullptr && bytes->size() == 16;
    case Fixed: return bytes != nullptr && std::ssize(*bytes) == type.length;
    case Struct:
    case List:
    case Map:
      return std::holds_alternative<std::vector<Value>>(value) &&
             are_values_of(type, std::get<std::vector<Value>>(value));
    case Unknown:
    case Variant: break;
  }
  return false;
}

}  // namespace bergy
