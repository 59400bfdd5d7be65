#include "manifest/manifest_schema.h"

namespace bergy {
namespace {

using enum TypeKind;

class FieldList {
 public:
  void add(int32_t id, const char* name, Type type, bool required) {
    fields_.push_back({.id = id, .name = name, .type = std::move(type), .required = required});
  }
  void required(int32_t id, const char* name, TypeKind kind) { add(id, name, {kind}, true); }
  void optional(int32_t id, const char* name, TypeKind kind) { add(id, name, {kind}, false); }
  void by_column(int32_t id, const char* name, TypeKind kind, int32_t key_id) {
    add(id, name, map_type({Int}, {kind}, true, key_id, key_id + 1), false);
  }
  void list(int32_t id, const char* name, Type element) {
    add(id, name, list_type(std::move(element), true, id + 1), false);
  }
  std::vector<Field> take() { return std::move(fields_); }

 private:
  std::vector<Field> fields_;
};

Type data_file_type(int version, const Type& partition_type) {
  using namespace entry_field;
  FieldList fields;
  if (version >= 2) fields.required(kContent, "content", Int);
  fields.required(kPath, "file_path", String);
  fields.required(kFormat, "file_format", String);
  fields.add(kPartition, "partition", partition_type, true);
  fields.required(kRecordCount, "record_count", Long);
  fields.required(kFileSize, "file_size_in_bytes", Long);
  if (version == 1) fields.required(kBlockSize, "block_size_in_bytes", Long);
  fields.by_column(kColumnSizes, "column_sizes", Long, 117);
  fields.by_column(kValueCounts, "value_counts", Long, 119);
  fields.by_column(kNullCounts, "null_value_counts", Long, 121);
  fields.by_column(kNanCounts, "nan_value_counts", Long, 138);
  fields.by_column(kLowerBounds, "lower_bounds", Binary, 126);
  fields.by_column(kUpperBounds, "upper_bounds", Binary, 129);
  fields.optional(kKeyMetadata, "key_metadata", Binary);
  fields.list(kSplitOffsets, "split_offsets", {Long});
  if (version >= 2) fields.list(kEqualityIds, "equality_ids", {Int});
  fields.optional(kSortOrderId, "sort_order_id", Int);
  if (version >= 3) fields.optional(kFirstRowId, "first_row_id", Long);
  if (version >= 2) fields.optional(kReferencedDataFile, "referenced_data_file", String);
  if (version >= 3) {
    fields.optional(kContentOffset, "content_offset", Long);
    fields.optional(kContentSize, "content_size_in_bytes", Long);
  }
  return struct_type(fields.take());
}

}  // namespace

std::vector<Field> manifest_entry_fields(int format_version, const Type& partition_type) {
  using namespace entry_field;
  FieldList fields;
  fields.required(kStatus, "status", Int);
  fields.add(kSnapshotId, "snapshot_id", {Long}, format_version == 1);
  if (format_version >= 2) {
    fields.optional(kSequenceNumber, "sequence_number", Long);
    fields.optional(kFileSequenceNumber, "file_sequence_number", Long);
  }
  fields.add(kDataFile, "data_file", data_file_type(format_version, partition_type), true);
  return fields.take();
}

std::vector<Field> manifest_file_fields(int format_version) {
  using namespace list_field;
  const bool since_v2 = format_version >= 2;
  FieldList fields;
  fields.required(kPath, "manifest_path", String);
  fields.required(kLength, "manifest_length", Long);
  fields.required(kSpecId, "partition_spec_id", Int);
  if (since_v2) {
    fields.required(kContent, "content", Int);
    fields.required(kSequenceNumber, "sequence_number", Long);
    fields.required(kMinSequenceNumber, "min_sequence_number", Long);
  }
  fields.required(kAddedSnapshotId, "added_snapshot_id", Long);
  fields.add(kAddedFiles, "added_files_count", {Int}, since_v2);
  fields.add(kExistingFiles, "existing_files_count", {Int}, since_v2);
  fields.add(kDeletedFiles, "deleted_files_count", {Int}, since_v2);
  fields.add(kAddedRows, "added_rows_count", {Long}, since_v2);
  fields.add(kExistingRows, "existing_rows_count", {Long}, since_v2);
  fields.add(kDeletedRows, "deleted_rows_count", {Long}, since_v2);
  fields.list(kPartitions, "partitions", struct_type(partition_summary_fields()));
  fields.optional(kKeyMetadata, "key_metadata", Binary);
  if (format_version >= 3) fields.optional(kFirstRowId, "first_row_id", Long);
  return fields.take();
}

std::vector<Field> partition_summary_fields() {
  using namespace list_field;
  FieldList fields;
  fields.required(kContainsNull, "contains_null", Boolean);
  fields.optional(kContainsNan, "contains_nan", Boolean);
  fields.optional(kLowerBound, "lower_bound", Binary);
  fields.optional(kUpperBound, "upper_bound", Binary);
  return fields.take();
}

}  // namespace bergy
