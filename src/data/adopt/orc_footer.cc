#include <cmath>

#include <orc/OrcFile.hh>

#include "base/error.h"
#include "data/adopt/footer.h"
#include "data/orc_input.h"

namespace bergy {
namespace {

std::string attribute(const orc::Type& type, const std::string& key) {
  return type.hasAttributeKey(key) ? type.getAttributeValue(key) : "";
}

std::optional<Type> binary_type(const orc::Type& type) {
  const std::string marked = attribute(type, "iceberg.binary-type");
  if (marked == "UUID") return Type{TypeKind::Uuid};
  if (marked != "FIXED") return Type{TypeKind::Binary};
  const auto length = parse_integer(attribute(type, "iceberg.length"));
  if (!length || *length <= 0 || *length > INT32_MAX) return {};
  return fixed_type(static_cast<int32_t>(*length));
}

std::optional<Type> type_of(const orc::Type& type) {
  switch (type.getKind()) {
    case orc::BOOLEAN: return Type{TypeKind::Boolean};
    case orc::BYTE:
    case orc::SHORT:
    case orc::INT: return Type{TypeKind::Int};
    case orc::LONG:
      return Type{attribute(type, "iceberg.long-type") == "TIME" ? TypeKind::Time : TypeKind::Long};
    case orc::FLOAT: return Type{TypeKind::Float};
    case orc::DOUBLE: return Type{TypeKind::Double};
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR: return Type{TypeKind::String};
    case orc::BINARY: return binary_type(type);
    case orc::DATE: return Type{TypeKind::Date};
    case orc::TIMESTAMP: return Type{TypeKind::Timestamp};
    case orc::TIMESTAMP_INSTANT: return Type{TypeKind::TimestampTz};
    case orc::DECIMAL:
      if (type.getPrecision() == 0) return {};  // Hive 0.11 gave each value its own scale.
      return decimal_type(static_cast<int32_t>(type.getPrecision()),
                          static_cast<int32_t>(type.getScale()));
    case orc::LIST: return Type{TypeKind::List};
    case orc::MAP: return Type{TypeKind::Map};
    case orc::STRUCT: return Type{TypeKind::Struct};
    case orc::UNION:
    case orc::GEOMETRY:
    case orc::GEOGRAPHY: break;
  }
  return {};
}

FooterColumn describe(const orc::Type& type, std::string name) {
  FooterColumn column{.name = std::move(name),
                      .field_id = parse_integer(attribute(type, "iceberg.id")),
                      .type = type_of(type),
                      .stored_type = type.toString(),
                      .is_any_timestamp = type.getKind() == orc::TIMESTAMP,
                      .index = static_cast<int>(type.getColumnId())};
  for (uint64_t i = 0; column.type && i < type.getSubtypeCount(); ++i) {
    const char* role = type.getKind() == orc::LIST ? "element" : i == 0 ? "key" : "value";
    column.children.push_back(
        describe(*type.getSubtype(i), type.getKind() == orc::STRUCT ? type.getFieldName(i) : role));
  }
  return column;
}

// Null unless `statistics` is a `Typed` with both bounds.
template <typename Typed>
const Typed* with_bounds(const orc::ColumnStatistics& statistics) {
  const auto* typed = dynamic_cast<const Typed*>(&statistics);
  return typed && typed->hasMinimum() && typed->hasMaximum() ? typed : nullptr;
}

Value unscaled(const orc::Decimal& decimal, int32_t scale) {
  Int128 value = Int128{decimal.value.getHighBits()} << 64 | decimal.value.getLowBits();
  for (int32_t digits = decimal.scale; digits < scale; ++digits) {
    if (__builtin_mul_overflow(value, 10, &value)) return {};
  }
  return decimal.scale <= scale ? Value(value) : Value();
}

// Timestamps have none: writers disagree about their zone and precision.
std::pair<Value, Value> bounds_of(const orc::Reader& reader, const orc::ColumnStatistics& found,
                                  const FooterColumn& column, const Type& type) {
  if (const auto* numbers = with_bounds<orc::IntegerColumnStatistics>(found)) {
    return {numbers->getMinimum(), numbers->getMaximum()};
  }
  if (const auto* dates = with_bounds<orc::DateColumnStatistics>(found)) {
    if (type.kind != TypeKind::Date) return {};
    return {int64_t{dates->getMinimum()}, int64_t{dates->getMaximum()}};
  }
  if (const auto* texts = with_bounds<orc::StringColumnStatistics>(found)) {
    // Readers may or may not strip the padding of `char`.
    if (reader.getType().getTypeByColumnId(column.index)->getKind() == orc::CHAR) return {};
    return {texts->getMinimum(), texts->getMaximum()};
  }
  if (const auto* reals = with_bounds<orc::DoubleColumnStatistics>(found)) {
    // A NaN spoils the bounds of its stripe, and shows in the sum.
    if (!reals->hasSum() || std::isnan(reals->getSum())) return {};
    return {reals->getMinimum() == 0 ? -0.0 : reals->getMinimum(),
            reals->getMaximum() == 0 ? 0.0 : reals->getMaximum()};
  }
  if (const auto* decimals = with_bounds<orc::DecimalColumnStatistics>(found)) {
    // Java's were wrong until the writer version after this one (ORC-517).
    if (reader.getWriterId() == orc::ORC_JAVA_WRITER &&
        reader.getWriterVersion() <= orc::WriterVersion_ORC_135) {
      return {};
    }
    return {unscaled(decimals->getMinimum(), type.scale),
            unscaled(decimals->getMaximum(), type.scale)};
  }
  const auto* flags = dynamic_cast<const orc::BooleanColumnStatistics*>(&found);
  if (flags && flags->hasCount()) return {flags->getFalseCount() == 0, flags->getTrueCount() > 0};
  return {};
}

FooterStatistics statistics_of(const orc::Reader& reader, const orc::Statistics& all,
                               const FooterColumn& column, const Type& type) {
  if (static_cast<uint32_t>(column.index) >= all.getNumberOfColumns()) return {};
  const orc::ColumnStatistics& found = *all.getColumnStatistics(column.index);
  if (found.getNumberOfValues() > reader.getNumberOfRows()) return {};
  FooterStatistics statistics{.null_count = reader.getNumberOfRows() - found.getNumberOfValues()};
  if (found.getNumberOfValues() == 0 || !reader.hasCorrectStatistics()) return statistics;
  auto [lower, upper] = bounds_of(reader, found, column, type);
  if (!lower.is_null() && lower <= upper) {
    statistics.lower = std::move(lower);
    statistics.upper = std::move(upper);
  }
  return statistics;
}

}  // namespace

Footer read_orc_footer(std::unique_ptr<InputFile> file) {
  try {
    const std::shared_ptr<const orc::Reader> reader = open_orc(std::move(file), "the file");
    Footer footer{.row_count = static_cast<int64_t>(reader->getNumberOfRows()),
                  .columns = describe(reader->getType(), "").children};
    for (uint64_t stripe = 0; stripe < reader->getNumberOfStripes(); ++stripe) {
      footer.split_offsets.push_back(static_cast<int64_t>(reader->getStripe(stripe)->getOffset()));
    }
    const std::shared_ptr<const orc::Statistics> all = reader->getStatistics();
    footer.statistics = [reader, all](const FooterColumn& column, const Type& type) {
      return statistics_of(*reader, *all, column, type);
    };
    return footer;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorKind::Corrupt, "not a readable ORC file: {}", error.what());
  }
}

}  // namespace bergy
