#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/partition_spec.h"

namespace bergy {

enum class FileContent : uint8_t { Data = 0, PositionDeletes = 1, EqualityDeletes = 2 };
enum class FileFormat : uint8_t { Parquet, Orc, Avro, Puffin };

// In capitals, as manifests hold it. Parsing takes any case.
std::string_view to_string(FileFormat format);
FileFormat parse_file_format(std::string_view name);

// An absent figure is unknown, not zero.
struct ColumnMetrics {
  int32_t field_id = 0;
  std::optional<int64_t> size_bytes;
  std::optional<int64_t> value_count;  // Nulls and NaNs included.
  std::optional<int64_t> null_count;
  std::optional<int64_t> nan_count;
  std::optional<std::string> lower_bound;  // See `decode_value`.
  std::optional<std::string> upper_bound;

  bool operator==(const ColumnMetrics&) const = default;
};

// A data file, a delete file or a deletion vector.
struct DataFile {
  FileContent content = FileContent::Data;
  std::string path;
  FileFormat format = FileFormat::Parquet;
  int32_t spec_id = 0;
  Partition partition;
  int64_t record_count = 0;
  int64_t size_bytes = 0;
  std::vector<ColumnMetrics> metrics;  // In order of field id.
  std::optional<std::string> key_metadata;
  std::vector<int64_t> split_offsets;
  std::vector<int32_t> equality_ids;
  std::optional<int32_t> sort_order_id;
  std::optional<int64_t> first_row_id;
  std::optional<std::string> referenced_data_file;
  std::optional<int64_t> content_offset;
  std::optional<int64_t> content_size_bytes;

  bool is_deletion_vector() const { return format == FileFormat::Puffin; }
  const ColumnMetrics* find_metrics(int32_t field_id) const;
  bool operator==(const DataFile&) const = default;
};

}  // namespace bergy
