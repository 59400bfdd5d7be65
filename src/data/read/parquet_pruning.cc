#include "data/read/parquet_pruning.h"

#include <parquet/bloom_filter.h>
#include <parquet/bloom_filter_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/parquet_statistics.h"

namespace bergy {
namespace {

// Whether each of the column's stored numbers is the value that `type` reads it as.
bool stores_plain_numbers(const parquet::ColumnDescriptor& column, const Type& type) {
  using Unit = parquet::LogicalType::TimeUnit;
  const parquet::LogicalType& logical = *column.logical_type();
  if (logical.is_decimal())
    return type.kind == TypeKind::Decimal && column.type_scale() == type.scale;
  if (logical.is_date()) return type.kind == TypeKind::Date;
  const bool nanos = type.kind == TypeKind::TimestampNs || type.kind == TypeKind::TimestampTzNs;
  const Unit::unit unit = nanos ? Unit::NANOS : Unit::MICROS;
  if (logical.is_time())
    return static_cast<const parquet::TimeLogicalType&>(logical).time_unit() == unit;
  if (logical.is_timestamp())
    return static_cast<const parquet::TimestampLogicalType&>(logical).time_unit() == unit;
  return type.kind != TypeKind::Decimal && column.sort_order() == parquet::SortOrder::SIGNED;
}

// Nothing where the bytes that the column would hold for `value` are not certain.
std::optional<uint64_t> hash_as_stored(const parquet::BloomFilter& bloom,
                                       const parquet::ColumnDescriptor& column, const Type& type,
                                       const Value& value) {
  using Physical = parquet::Type;
  const Physical::type physical = column.physical_type();
  const auto number = [&](Int128 integer) -> std::optional<uint64_t> {
    if (!stores_plain_numbers(column, type)) return std::nullopt;
    if (physical == Physical::INT32) return bloom.Hash(static_cast<int32_t>(integer));
    if (physical == Physical::INT64) return bloom.Hash(static_cast<int64_t>(integer));
    if (physical != Physical::FIXED_LEN_BYTE_ARRAY || column.type_length() > 16)
      return std::nullopt;
    std::string big_endian(column.type_length(), '\0');
    for (auto byte = big_endian.rbegin(); byte != big_endian.rend(); ++byte, integer >>= 8)
      *byte = static_cast<char>(integer);
    return bloom.Hash(std::string_view(big_endian));
  };
  if (const auto* integer = std::get_if<int64_t>(&value)) return number(*integer);
  if (const auto* unscaled = std::get_if<Int128>(&value)) return number(*unscaled);
  if (const auto* real = std::get_if<double>(&value); real != nullptr && *real != 0) {
    if (physical == Physical::FLOAT) return bloom.Hash(static_cast<float>(*real));
    if (physical == Physical::DOUBLE) return bloom.Hash(*real);
  }
  const auto* bytes = std::get_if<std::string>(&value);
  if (bytes != nullptr &&
      (physical == Physical::BYTE_ARRAY || physical == Physical::FIXED_LEN_BYTE_ARRAY)) {
    return bloom.Hash(std::string_view(*bytes));
  }
  return std::nullopt;
}

class RowGroupJudge {
 public:
  RowGroupJudge(parquet::ParquetFileReader& reader, int row_group, const FileProjection& columns)
      : reader_(reader),
        row_group_(row_group),
        metadata_(reader.metadata()->RowGroup(row_group)),
        columns_(columns) {}

  Bounds bounds_of(const Filter::Test& test) {
    return columns_.bounds_of(test.field_id, [&](int leaf) {
      const auto [known, is_new] = statistics_.try_emplace(leaf);
      if (is_new) known->second = read_statistics(*metadata_->ColumnChunk(leaf), test.type);
      const ChunkStatistics& chunk = known->second;
      const bool all_null = chunk.null_count == chunk.value_count;
      return Bounds{.lower = view_of(chunk.lower),
                    .upper = view_of(chunk.upper),
                    .may_have_null = chunk.null_count != 0,
                    .may_have_nan = test.type.is_floating() && !all_null,
                    .may_have_value = !all_null};
    });
  }

  // A column whose bloom filter rules out a test's values is, to that test, one without values.
  Bounds bounds_after_bloom_filter(const Filter::Test& test) {
    if (test.op != Op::Eq && test.op != Op::In) return bounds_of(test);
    const std::optional<int> leaf = columns_.leaf_of(test.field_id);
    if (!leaf || !metadata_->ColumnChunk(*leaf)->bloom_filter_offset()) return bounds_of(test);
    std::unique_ptr<parquet::BloomFilter>& bloom = blooms_[*leaf];
    if (!bloom)
      bloom = reader_.GetBloomFilterReader().RowGroup(row_group_)->GetColumnBloomFilter(*leaf);
    const bool might_hold = !bloom || std::ranges::any_of(test.values, [&](const Value& value) {
      const auto hash =
          hash_as_stored(*bloom, *metadata_->schema()->Column(*leaf), test.type, value);
      return !hash || bloom->FindHash(*hash);
    });
    return might_hold ? bounds_of(test) : Bounds{.may_have_value = false};
  }

 private:
  parquet::ParquetFileReader& reader_;
  int row_group_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
  const FileProjection& columns_;
  std::map<int, ChunkStatistics> statistics_;
  std::map<int, std::unique_ptr<parquet::BloomFilter>> blooms_;
};

}  // namespace

bool row_group_might_match(parquet::ParquetFileReader& reader, int row_group, const Filter& filter,
                           const FileProjection& columns) {
  RowGroupJudge judge(reader, row_group, columns);
  // Statistics come first because bloom filters cost a read.
  return might_match(filter, [&](const Filter::Test& test) { return judge.bounds_of(test); }) &&
         might_match(filter, [&](const Filter::Test& test) {
           return judge.bounds_after_bloom_filter(test);
         });
}

}  // namespace bergy
