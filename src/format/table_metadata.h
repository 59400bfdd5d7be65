#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "format/partition_spec.h"
#include "format/schema.h"
#include "format/snapshot.h"
#include "format/sort_order.h"
#include "format/statistics_file.h"

namespace bergy {

inline constexpr int kDefaultFormatVersion = 2;
inline constexpr int kLatestFormatVersion = 3;

struct SnapshotLogEntry {
  int64_t timestamp_ms = 0;
  int64_t snapshot_id = 0;

  bool operator==(const SnapshotLogEntry&) const = default;
};

struct MetadataLogEntry {
  int64_t timestamp_ms = 0;
  std::string file;

  bool operator==(const MetadataLogEntry&) const = default;
};

struct EncryptionKey {
  std::string id;
  std::string encrypted_metadata;  // Base64.
  std::optional<std::string> encrypted_by_id;
  Properties properties;

  bool operator==(const EncryptionKey&) const = default;
};

// One version of a table. It never changes once shared: a commit makes the next one, which shares
// the snapshots.
struct TableMetadata {
  int format_version = kDefaultFormatVersion;
  std::string uuid;  // Version 1 may have none.
  std::string location;
  int64_t last_sequence_number = 0;
  int64_t last_updated_ms = 0;
  int32_t last_column_id = 0;
  std::vector<Schema> schemas;
  int32_t current_schema_id = 0;
  std::vector<PartitionSpec> specs;
  int32_t default_spec_id = 0;
  int32_t last_partition_id = kFirstPartitionFieldId - 1;
  std::vector<SortOrder> sort_orders;
  int32_t default_sort_order_id = 0;
  Properties properties;
  std::vector<SnapshotPtr> snapshots;
  // The current snapshot is the one that `main` names.
  std::map<std::string, SnapshotRef, std::less<>> refs;
  std::vector<SnapshotLogEntry> snapshot_log;
  std::vector<MetadataLogEntry> metadata_log;
  std::vector<StatisticsFile> statistics;
  std::vector<PartitionStatisticsFile> partition_statistics;
  int64_t next_row_id = 0;
  std::vector<EncryptionKey> encryption_keys;
  UnknownFields unknown_fields;

  // The current ones.
  const Schema& schema() const;
  const PartitionSpec& spec() const;
  const SortOrder& sort_order() const;

  // These throw `NotFound`.
  const Schema& schema(int32_t id) const;
  const PartitionSpec& spec(int32_t id) const;
  SnapshotPtr snapshot(int64_t id) const;

  // These give null when there is none.
  SnapshotPtr find_snapshot(int64_t id) const;
  SnapshotPtr head(std::string_view ref = kMainBranch) const;
  // From the current schema, else from the latest one that had the field.
  const Field* find_field(int32_t field_id) const;

  // `start` and its ancestors that are still kept, newest first. Empty for null.
  std::vector<SnapshotPtr> ancestors(const SnapshotPtr& start) const;

  // A struct with a field for each of the spec's. Sources are found by `find_field`; the result of
  // one that no schema has, or of an unknown transform, is of type unknown.
  Type partition_type(const PartitionSpec& spec) const;
  // A struct with every partition field that the table has had and whose source it still has, by
  // field id: the type of `_partition` and of `partition` in metadata tables.
  Type unified_partition_type() const;
  // A partition of spec `spec_id` as a value of `unified`.
  Partition unify_partition(const Type& unified, int32_t spec_id, const Partition& partition) const;
};

using TableMetadataPtr = std::shared_ptr<const TableMetadata>;

}  // namespace bergy
