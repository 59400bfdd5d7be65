#include "data/read/parquet_pruning.h"

#include <numeric>

#include <parquet/bloom_filter.h>
#include <parquet/bloom_filter_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/page_index.h>

#include "data/parquet_statistics.h"
#include "data/read/bloom_probe.h"
#include "io/location.h"

namespace bergy {
namespace {

// More values than this are looked up in the whole of a bloom filter.
constexpr size_t kMostProbes = 16;
// Each range reads its columns' dictionaries again.
constexpr size_t kMostRanges = 8;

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

// Borrows from `part`.
Bounds bounds_from_statistics(const Type& type, const ChunkStatistics& part) {
  const bool all_null = part.null_count == part.value_count;
  return {.lower = view_of(part.lower),
          .upper = view_of(part.upper),
          .may_have_null = part.null_count != 0,
          .may_have_nan = type.is_floating() && !all_null,
          .may_have_value = !all_null};
}

class RowGroupJudge {
 public:
  RowGroupJudge(parquet::ParquetFileReader& reader, InputFile& file, int row_group,
                const FileProjection& columns)
      : reader_(reader),
        file_(file),
        row_group_(row_group),
        metadata_(reader.metadata()->RowGroup(row_group)),
        columns_(columns) {}

  Bounds bounds_of(const Filter::Test& test) {
    return columns_.bounds_of(test.field_id, [&](int leaf) {
      const auto [known, is_new] = statistics_.try_emplace(leaf);
      if (is_new) known->second = read_statistics(*metadata_->ColumnChunk(leaf), test.type);
      return bounds_from_statistics(test.type, known->second);
    });
  }

  // A column whose bloom filter rules out a test's values is, to that test, one without values.
  Bounds bounds_after_bloom_filter(const Filter::Test& test) {
    if (test.op != Op::Eq && test.op != Op::In) return bounds_of(test);
    const std::optional<int> leaf = columns_.leaf_of(test.field_id);
    return !leaf || might_hold(*leaf, test) ? bounds_of(test) : Bounds{.may_have_value = false};
  }

 private:
  bool might_hold(int leaf, const Filter::Test& test) {
    const std::optional<int64_t> offset = metadata_->ColumnChunk(leaf)->bloom_filter_offset();
    if (!offset) return true;
    parquet::BlockSplitBloomFilter hasher;
    hasher.Init(0);
    std::vector<uint64_t> hashes;
    for (const Value& value : test.values) {
      const auto hash =
          hash_as_stored(hasher, *metadata_->schema()->Column(leaf), test.type, value);
      if (!hash) return true;
      hashes.push_back(*hash);
    }
    // From a remote store, one long read is quicker than two short ones.
    if (hashes.size() <= kMostProbes && local_path(columns_.request().file.path)) {
      if (const auto found = probe_bloom_filter(file_, *offset, hashes)) return *found;
    }
    std::unique_ptr<parquet::BloomFilter>& bloom = blooms_[leaf];
    if (!bloom)
      bloom = reader_.GetBloomFilterReader().RowGroup(row_group_)->GetColumnBloomFilter(leaf);
    return !bloom ||
           std::ranges::any_of(hashes, [&](uint64_t hash) { return bloom->FindHash(hash); });
  }

  parquet::ParquetFileReader& reader_;
  InputFile& file_;
  int row_group_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
  const FileProjection& columns_;
  std::map<int, ChunkStatistics> statistics_;
  std::map<int, std::unique_ptr<parquet::BloomFilter>> blooms_;
};

// The statistics of one leaf: of each page where they can be had, else of the whole chunk.
struct LeafStatistics {
  const ChunkPages* pages = nullptr;
  std::vector<ChunkStatistics> parts;

  const ChunkStatistics& at(int64_t row) const {
    return parts[pages != nullptr ? pages->page_of(row) : 0];
  }
};

// Some writers put made-up counts, or the mark of a page of nulls, where they kept no statistics.
bool counts_nulls(const parquet::ColumnIndex& index, const ChunkStatistics& chunk) {
  const std::vector<int64_t>& counts = index.null_counts();
  const auto is_possible = [&](int64_t count) { return count >= 0 && count <= chunk.value_count; };
  return index.has_null_counts() && chunk.null_count && std::ranges::all_of(counts, is_possible) &&
         std::accumulate(counts.begin(), counts.end(), Int128{0}) == *chunk.null_count;
}

LeafStatistics read_leaf_statistics(const parquet::RowGroupMetaData& row_group, PageIndex& index,
                                    int leaf, const Type& type) {
  const ChunkStatistics chunk = read_statistics(*row_group.ColumnChunk(leaf), type);
  // A writer whose bounds for the chunk cannot be trusted is not trusted for its pages.
  const auto stored = chunk.lower.is_null() ? nullptr : index.statistics(leaf);
  if (!stored) return {.parts = {chunk}};
  LeafStatistics statistics{.pages = index.pages(leaf)};
  const bool has_counts = counts_nulls(*stored, chunk);
  const std::vector<int64_t>& first_rows = statistics.pages->first_rows;
  for (size_t i = 0; i + 1 < first_rows.size(); ++i) {
    ChunkStatistics& page = statistics.parts.emplace_back();
    if (!stored->null_pages()[i]) {
      page = read_bounds(*row_group.schema()->Column(leaf), stored->encoded_min_values()[i],
                         stored->encoded_max_values()[i], type);
    }
    page.value_count = first_rows[i + 1] - first_rows[i];
    if (has_counts) page.null_count = stored->null_counts()[i];
  }
  return statistics;
}

}  // namespace

std::vector<RowRange> join_nearest(const std::vector<RowRange>& ranges) {
  std::vector<int64_t> gaps;
  for (size_t i = 1; i < ranges.size(); ++i) gaps.push_back(ranges[i].begin - ranges[i - 1].end);
  std::ranges::sort(gaps, std::greater());
  const int64_t widest_joined = gaps.size() < kMostRanges ? 0 : gaps[kMostRanges - 1];
  std::vector<RowRange> joined;
  for (const RowRange& range : ranges) {
    if (joined.empty() || range.begin - joined.back().end > widest_joined) joined.push_back(range);
    joined.back().end = range.end;
  }
  return joined;
}

bool row_group_might_match(parquet::ParquetFileReader& reader, InputFile& file, int row_group,
                           const Filter& filter, const FileProjection& columns) {
  RowGroupJudge judge(reader, file, row_group, columns);
  // Statistics come first because bloom filters cost a read.
  return might_match(filter, [&](const Filter::Test& test) { return judge.bounds_of(test); }) &&
         might_match(filter, [&](const Filter::Test& test) {
           return judge.bounds_after_bloom_filter(test);
         });
}

std::vector<RowRange> rows_that_might_match(const parquet::RowGroupMetaData& row_group,
                                            PageIndex& index, const Filter& filter,
                                            const FileProjection& columns) {
  std::map<int, LeafStatistics> leaves;
  std::vector<RowRange> ranges;
  // Each step ends where the first of the pages that decided it does.
  for (RowRange step; step.end < row_group.num_rows();) {
    step = {step.end, row_group.num_rows()};
    const auto bounds_of = [&](const Filter::Test& test) {
      return columns.bounds_of(test.field_id, [&](int leaf) {
        const auto [known, is_new] = leaves.try_emplace(leaf);
        if (is_new) known->second = read_leaf_statistics(row_group, index, leaf, test.type);
        if (const ChunkPages* pages = known->second.pages)
          step.end = std::min(step.end, pages->first_rows[pages->page_of(step.begin) + 1]);
        return bounds_from_statistics(test.type, known->second.at(step.begin));
      });
    };
    if (might_match(filter, bounds_of)) ranges.push_back(step);
  }
  return join_nearest(ranges);
}

}  // namespace bergy
