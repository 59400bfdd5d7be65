#include "data/parquet_statistics.h"

#include <cmath>
#include <cstring>

#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include "format/calendar.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using parquet::LogicalType;

constexpr int64_t kNanosPerMicro = 1'000;

template <typename T>
std::optional<T> load(std::string_view bytes) {
  T number{};
  if (bytes.size() != sizeof number) return std::nullopt;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

std::optional<int64_t> load_integer(const parquet::ColumnDescriptor& column,
                                    std::string_view bytes) {
  const bool is_unsigned = column.sort_order() == parquet::SortOrder::UNSIGNED;
  if (column.physical_type() == parquet::Type::INT32) {
    if (is_unsigned) return load<uint32_t>(bytes);
    return load<int32_t>(bytes);
  }
  if (column.physical_type() != parquet::Type::INT64) return std::nullopt;
  const std::optional<int64_t> number = load<int64_t>(bytes);
  return is_unsigned && number < 0 ? std::nullopt : number;
}

// Nanoseconds in one step of the column; nothing if it does not say.
std::optional<int64_t> stored_unit(const LogicalType& logical) {
  if (logical.is_date()) return kNanosPerDay;
  if (!logical.is_time() && !logical.is_timestamp()) return std::nullopt;
  const auto unit = logical.is_time()
                        ? static_cast<const parquet::TimeLogicalType&>(logical).time_unit()
                        : static_cast<const parquet::TimestampLogicalType&>(logical).time_unit();
  if (unit == LogicalType::TimeUnit::MILLIS) return kNanosPerMicro * 1'000;
  return unit == LogicalType::TimeUnit::MICROS ? kNanosPerMicro : 1;
}

// Rounds down, as the values themselves are when read.
Value decode_instant(const parquet::ColumnDescriptor& column, std::string_view bytes,
                     int64_t unit) {
  const std::optional<int64_t> stored = load_integer(column, bytes);
  if (!stored) return {};
  const Int128 nanos = Int128{*stored} * stored_unit(*column.logical_type()).value_or(unit);
  const Int128 steps = floor_divide(nanos, unit);
  if (steps != static_cast<int64_t>(steps)) return {};
  return static_cast<int64_t>(steps);
}

Value decode_decimal(const parquet::ColumnDescriptor& column, std::string_view bytes,
                     const Type& type) {
  if (!column.logical_type()->is_decimal() || column.type_scale() != type.scale) return {};
  if (const std::optional<int64_t> number = load_integer(column, bytes)) return Int128{*number};
  return to_value(decode_value(type, bytes));
}

Value decode_floating(const parquet::ColumnDescriptor& column, std::string_view bytes) {
  std::optional<double> number;
  if (column.physical_type() == parquet::Type::FLOAT) number = load<float>(bytes);
  if (column.physical_type() == parquet::Type::DOUBLE) number = load<double>(bytes);
  if (!number || std::isnan(*number)) return {};
  return *number;
}

Value decode_bound(const parquet::ColumnDescriptor& column, const std::string& bytes,
                   const Type& type) {
  using enum TypeKind;
  switch (type.kind) {
    case Boolean:
      if (column.physical_type() != parquet::Type::BOOLEAN || bytes.size() != 1) return {};
      return (bytes[0] & 1) != 0;
    case Int:
    case Long: {
      const std::optional<int64_t> number = load_integer(column, bytes);
      return number && !column.logical_type()->is_decimal() ? Value(*number) : Value();
    }
    case Float:
    case Double: return decode_floating(column, bytes);
    case Decimal: return decode_decimal(column, bytes, type);
    case Date:
    case Time:
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs: return decode_instant(column, bytes, nanos_per_unit(type.kind));
    case String:
    case Binary:
    case Uuid:
    case Fixed: {
      const bool holds_bytes = column.physical_type() == parquet::Type::BYTE_ARRAY ||
                               column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
      if (!holds_bytes || column.sort_order() != parquet::SortOrder::UNSIGNED) return {};
      return bytes;
    }
    case Unknown:
    case Variant:
    case Geometry:
    case Geography:
    case Struct:
    case List:
    case Map: return {};
  }
  std::unreachable();
}

}  // namespace

ChunkStatistics read_statistics(const parquet::ColumnChunkMetaData& chunk, const Type& type) {
  ChunkStatistics result;
  // Null too for writers whose statistics are known to be wrong.
  const std::shared_ptr<parquet::Statistics> statistics = chunk.statistics();
  if (statistics && statistics->HasMinMax()) {
    result =
        read_bounds(*statistics->descr(), statistics->EncodeMin(), statistics->EncodeMax(), type);
  }
  result.value_count = chunk.num_values();
  if (statistics && statistics->HasNullCount() && statistics->null_count() >= 0) {
    result.null_count = statistics->null_count();
  }
  return result;
}

ChunkStatistics read_bounds(const parquet::ColumnDescriptor& column, const std::string& least,
                            const std::string& greatest, const Type& type) {
  Value lower = decode_bound(column, least, type);
  Value upper = decode_bound(column, greatest, type);
  if (lower.is_null() || upper.is_null()) return {};
  if (type.is_floating()) {
    // Some writers do not tell the two zeros apart.
    if (std::get<double>(lower) == 0) lower = -0.0;
    if (std::get<double>(upper) == 0) upper = 0.0;
  }
  if (compare(view_of(lower), view_of(upper)) > 0) return {};
  return {.lower = std::move(lower), .upper = std::move(upper)};
}

}  // namespace bergy
