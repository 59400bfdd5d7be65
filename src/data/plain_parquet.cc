#include "data/plain_parquet.h"

#include <algorithm>
#include <set>

#include <arrow/util/key_value_metadata.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/arrow_file.h"
#include "data/parquet_statistics.h"
#include "data/read/parquet_pages.h"

namespace bergy {
namespace {

using Physical = parquet::Type;

constexpr int64_t kBufferBytes = 256 << 10;

std::optional<Type> plain_type(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& logical = *column.logical_type();
  const Physical::type physical = column.physical_type();
  if (logical.is_string() && physical == Physical::BYTE_ARRAY) return Type{TypeKind::String};
  if (logical.is_date()) return Type{TypeKind::Date};
  if (logical.is_decimal() && physical != Physical::BYTE_ARRAY) {
    return Type{TypeKind::Decimal, column.type_precision(), column.type_scale()};
  }
  if (logical.is_timestamp()) {
    // Readers disagree on whether the older annotation has a zone.
    const auto& timestamp = static_cast<const parquet::TimestampLogicalType&>(logical);
    if (timestamp.is_from_converted_type() ||
        timestamp.time_unit() != parquet::LogicalType::TimeUnit::MICROS) {
      return std::nullopt;
    }
    return Type{timestamp.is_adjusted_to_utc() ? TypeKind::TimestampTz : TypeKind::Timestamp};
  }
  if (!logical.is_none() && !logical.Equals(*parquet::LogicalType::Int(32, true)) &&
      !logical.Equals(*parquet::LogicalType::Int(64, true))) {
    return std::nullopt;
  }
  if (physical == Physical::BOOLEAN) return Type{TypeKind::Boolean};
  if (physical == Physical::INT32) return Type{TypeKind::Int};
  if (physical == Physical::INT64) return Type{TypeKind::Long};
  if (physical == Physical::FLOAT) return Type{TypeKind::Float};
  if (physical == Physical::DOUBLE) return Type{TypeKind::Double};
  return std::nullopt;
}

bool is_plain_chunk(const parquet::ColumnChunkMetaData& chunk, const Type& type) {
  using Codec = arrow::Compression;
  using Encoding = parquet::Encoding;
  constexpr std::array kCodecs{Codec::UNCOMPRESSED, Codec::SNAPPY, Codec::GZIP, Codec::ZSTD};
  constexpr std::array kEncodings{Encoding::PLAIN, Encoding::PLAIN_DICTIONARY, Encoding::RLE,
                                  Encoding::BIT_PACKED, Encoding::RLE_DICTIONARY};
  const auto is_common = [&](Encoding::type used) {
    return std::ranges::contains(kEncodings, used);
  };
  const ChunkStatistics statistics = read_statistics(chunk, type);
  // A bloom filter tells the two zeros apart, and SQL does not.
  return std::ranges::contains(kCodecs, chunk.compression()) &&
         std::ranges::all_of(chunk.encodings(), is_common) && chunk.file_path().empty() &&
         (!statistics.lower.is_null() || statistics.null_count == statistics.value_count) &&
         !(type.is_floating() && chunk.bloom_filter_offset());
}

bool is_plain_file(const parquet::FileMetaData& footer, const DataFile& file) {
  // These write each type's older annotation beside the newer, and some readers look at no other.
  const auto wrote = [&](std::string_view name) { return footer.created_by().starts_with(name); };
  if (!wrote("parquet-mr") && !wrote("parquet-cpp") && !wrote("parquet-rs")) return false;
  const auto& notes = footer.key_value_metadata();
  if (footer.is_encryption_algorithm_set() || (notes && notes->Contains("geo"))) return false;

  std::set<int> ids;
  const parquet::schema::GroupNode& root = *footer.schema()->group_node();
  for (int i = 0; i < root.field_count(); ++i) {
    const parquet::schema::Node& column = *root.field(i);
    if (!column.is_primitive() || column.is_repeated() || column.field_id() < 0 ||
        !ids.insert(column.field_id()).second) {
      return false;
    }
  }
  Int128 rows = 0;
  for (int group = 0; group < footer.num_row_groups(); ++group) {
    const int64_t group_rows = footer.RowGroup(group)->num_rows();
    if (group_rows <= 0) return false;
    rows += group_rows;
  }
  return rows == file.record_count;
}

std::optional<PlainColumn> describe_column(const parquet::FileMetaData& footer, int leaf) {
  const parquet::ColumnDescriptor& column = *footer.schema()->Column(leaf);
  const std::optional<Type> type = plain_type(column);
  if (!type || column.column_order().get_order() != parquet::ColumnOrder::TYPE_DEFINED_ORDER)
    return std::nullopt;
  PlainColumn plain{.leaf = leaf, .type = *type};
  for (int group = 0; group < footer.num_row_groups(); ++group) {
    const auto row_group = footer.RowGroup(group);
    const auto chunk = row_group->ColumnChunk(leaf);
    if (!is_plain_chunk(*chunk, *type) || chunk->num_values() != row_group->num_rows())
      return std::nullopt;
    plain.compressed_bytes += std::clamp<int64_t>(chunk->total_compressed_size(), 0, 1L << 40);
  }
  return plain;
}

}  // namespace

// Whatever is wrong with a file, Bergy's own reader will say.
std::map<int32_t, PlainColumn> find_plain_columns(FileIO& io, const DataFile& file) try {
  const auto footer = parquet::ReadMetaData(as_arrow_file(io.open(file.path, file.size_bytes)));
  std::map<int32_t, PlainColumn> columns;
  if (!is_plain_file(*footer, file)) return columns;
  for (int leaf = 0; leaf < footer->num_columns(); ++leaf) {
    if (const std::optional<PlainColumn> column = describe_column(*footer, leaf))
      columns[footer->schema()->Column(leaf)->schema_node()->field_id()] = *column;
  }
  return columns;
} catch (const std::exception&) {
  return {};
}

bool has_sound_pages(FileIO& io, const DataFile& file, int leaf) try {
  const auto input = as_arrow_file(io.open(file.path, file.size_bytes));
  const auto footer = parquet::ReadMetaData(input);
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  properties.enable_buffered_stream();
  properties.set_buffer_size(kBufferBytes);
  for (int group = 0; group < footer->num_row_groups(); ++group) {
    const auto row_group = footer->RowGroup(group);
    const auto chunk = row_group->ColumnChunk(leaf);
    // A checksum is of the compressed bytes, so they are left as they are.
    const auto pages = parquet::PageReader::Open(
        properties.GetStream(input, chunk_offset(*chunk), chunk->total_compressed_size()),
        chunk->num_values(), arrow::Compression::UNCOMPRESSED, properties,
        *footer->schema()->Column(leaf));
    int64_t values = 0;
    while (const auto page = pages->NextPage()) {
      if (const auto* data = dynamic_cast<const parquet::DataPage*>(page.get()))
        values += data->num_values();
    }
    if (values != chunk->num_values()) return false;
  }
  return true;
} catch (const std::exception&) {
  return false;
}

}  // namespace bergy
