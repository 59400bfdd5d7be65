#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/data_file.h"
#include "format/snapshot.h"

// What a table's operations take and give.
namespace bergy {

struct WriteOptions {
  // Made from the main branch if it does not exist.
  std::string branch = std::string(kMainBranch);
  // Write-audit-publish: the snapshot is staged under this id, and no branch moves. The table must
  // have `write.wap.enabled=true`.
  std::string wap_id;
  // First adds the columns that the table lacks and widens those that are too narrow, in the same
  // commit.
  bool merge_schema = false;
  // Stored in the snapshot's summary.
  Properties summary;
};

struct WriteResult {
  SnapshotPtr snapshot;  // Null when there was nothing to commit.
  int64_t added_rows = 0;
  int64_t added_files = 0;
};

struct AddFilesOptions {
  // A file, or a folder whose `name=value` subfolders give identity partition values.
  std::string location;
  FileFormat format = FileFormat::Parquet;
  // Only the partitions with these values.
  Properties partition_filter;
  // Refuse a file that the table already has.
  bool check_duplicates = true;
};

enum class IfExists : uint8_t { Fail, Keep, Replace };

struct RefOptions {
  std::optional<int64_t> snapshot_id;  // By default the current snapshot.
  Retention retention;                 // What is absent here, a replaced ref keeps.
  IfExists if_exists = IfExists::Fail;
  bool must_exist = false;
};

// Where a branch pointed, and where it points now.
struct RefMove {
  std::optional<int64_t> previous;
  int64_t current = 0;
  // The snapshot that a cherry-pick repeated.
  std::optional<int64_t> source;
};

}  // namespace bergy
