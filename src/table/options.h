#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "expr/predicate.h"
#include "format/data_file.h"
#include "format/snapshot.h"

// What a table's operations take and give.
namespace bergy {

// clang-format off
struct AtSnapshot { int64_t id; };
struct AtTime { int64_t timestamp_ms; };  // What was current then, by the snapshot log.
struct AtRef { std::string name; };       // A branch or a tag.
// clang-format on

// Which state of a table to read; by default the current one. A branch is read with the current
// schema, and anything else with the schema of its time.
using AsOf = std::variant<std::monostate, AtSnapshot, AtTime, AtRef>;

struct ScanOptions {
  Predicate where;
  // Columns in the order wanted; by default all. "a.b" gives `a` with only `b` in it. `_file`,
  // `_pos`, `_spec_id`, `_partition`, `_row_id` and `_last_updated_sequence_number` come on
  // request.
  std::vector<std::string> select;
  AsOf as_of;
  std::optional<int64_t> limit;
  // For an engine that filters rows itself: `where` skips files and row groups, and rows that do
  // not match may come back.
  bool where_is_hint = false;
};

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
  // Says that an append's rows come from reading tables, so that a server is not to rebase it.
  bool read_tables = false;
};

struct WriteResult {
  SnapshotPtr snapshot;  // Null when there was nothing to commit.
  int64_t added_rows = 0;
  int64_t added_files = 0;
};

// A change to a table's files, for an engine that writes them itself.
struct FileChange {
  // Data files, delete files and deletion vectors.
  std::vector<DataFile> added;
  // As a scan's plan gave them. Each must still be in the table.
  std::vector<DataFile> removed;
  // The data files that added position deletes refer to. Each must still be in the table.
  std::vector<DataFile> targets;
  // The rows that the engine read to make the change: a rival that changed or added to them is a
  // conflict. A rival that changed a removed file or a target always is.
  std::optional<Predicate> depends_on;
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
