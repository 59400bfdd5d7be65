#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "expr/predicate.h"
#include "format/scan_task.h"
#include "format/snapshot.h"
#include "format/sort_order.h"

// What maintenance takes and gives.
namespace bergy {

struct MaintenanceProgress {
  std::string_view stage;  // Such as "rewriting rows".
  int64_t done = 0;
  int64_t total = 0;  // 0 when unknown.
};

// Called from any thread, one call at a time.
using MaintenanceObserver = std::function<void(const MaintenanceProgress&)>;

struct FileTally {
  int64_t files = 0;
  int64_t bytes = 0;

  FileTally& operator+=(const FileTally& other) {
    files += other.files;
    bytes += other.bytes;
    return *this;
  }
  bool operator==(const FileTally&) const = default;
};

// Rewriting.

enum class GroupOrder : uint8_t { None, BytesAsc, BytesDesc, FilesAsc, FilesDesc };

struct RewriteDataOptions {
  // Files that may hold a matching row are rewritten whole.
  Predicate where;
  std::string branch = std::string(kMainBranch);
  // Terms for `parse_sort_term`, or columns to interleave. With neither, the table's own order is
  // followed if it has one.
  std::vector<std::string> order_by;
  std::vector<std::string> z_order_by;

  // By default `write.target-file-size-bytes`, and 75% and 180% of that. Files outside the two
  // limits are candidates.
  std::optional<int64_t> target_file_bytes;
  std::optional<int64_t> min_file_bytes;
  std::optional<int64_t> max_file_bytes;
  // Fewer candidates in a partition are left alone, unless they fill a file.
  int64_t min_input_files = 5;
  // A file with this many delete files, or this share of its rows deleted, is always rewritten.
  int64_t delete_file_threshold = std::numeric_limits<int64_t>::max();
  double delete_ratio_threshold = 0.3;
  // Files of other partition specs are rewritten whatever their size.
  bool all_old_specs = true;
  bool rewrite_all = false;
  std::optional<int32_t> output_spec_id;
  // Leaves alone the partitions whose files a writer has changed since then.
  std::optional<int64_t> yield_since_ms;

  int64_t max_group_bytes = int64_t{100} << 30;
  int64_t max_group_files = std::numeric_limits<int64_t>::max();
  int64_t max_files = std::numeric_limits<int64_t>::max();
  int64_t max_concurrent_groups = 5;
  GroupOrder group_order = GroupOrder::None;

  // Commits groups as they finish, and counts those that fail rather than throwing.
  bool partial_progress = false;
  int64_t max_commits = 10;
  std::optional<int64_t> max_failed_commits;
  // Without it, a rival's equality delete is a conflict.
  bool keep_sequence_number = true;
  // By default, whenever a rewritten file had deletes.
  std::optional<bool> remove_dangling_deletes;
};

// Files that are rewritten together. It holds all that a process with the table needs to do so.
struct RewriteGroup {
  std::string table_uuid;
  std::string branch;
  int64_t snapshot_id = 0;                 // That it was planned on.
  std::optional<int64_t> sequence_number;  // That the new files keep.
  int32_t format_version = 0;
  int32_t schema_id = 0;
  int32_t spec_id = 0;
  int64_t target_file_bytes = 0;
  SortOrder order;
  std::vector<int32_t> z_order_ids;
  std::vector<ScanTask> tasks;
  // Set once the group has been run.
  std::optional<std::vector<DataFile>> output;
};

std::string to_json(const RewriteGroup& group);
RewriteGroup parse_rewrite_group(std::string_view json);

struct RewriteResult {
  FileTally removed;
  FileTally added;
  // Of a data rewrite: the delete files that went with it, and with partial progress the data files
  // of the groups that failed, and the first reason.
  FileTally removed_deletes;
  int64_t failed_files = 0;
  std::optional<Error> failure;
};

struct RewriteDeletesOptions {
  // Chooses partitions.
  Predicate where;
  // Fewer delete files in a partition are left alone, unless they are to become vectors.
  int64_t min_input_files = 5;
  bool rewrite_all = false;
};

struct RewriteManifestsOptions {
  std::optional<int32_t> spec_id;  // By default all.
  // The partition fields to cluster by; by default all, in their order.
  std::vector<std::string> sort_by;
  // Leaves manifests alone unless they are several times as many as they need be.
  bool only_if_fragmented = false;
};

// Cleaning up.

struct ExpireOptions {
  // These stand in for the table's `history.expire.*` properties. A ref's own retention wins.
  std::optional<int64_t> older_than_ms;
  std::optional<int64_t> retain_last;
  // Expired as well, whatever their age.
  std::vector<int64_t> snapshot_ids;
  // Also drops the schemas and partition specs that nothing needs any more.
  bool clean_metadata = false;
  bool dry_run = false;
};

struct ExpireResult {
  std::vector<int64_t> snapshot_ids;
  std::vector<std::string> refs;
  FileTally data_files;
  FileTally position_delete_files;
  FileTally equality_delete_files;
  FileTally manifests;
  FileTally manifest_lists;
  FileTally statistics_files;
  FileTally metadata_files;

  FileTally total() const;
};

struct StoredFile {
  std::string location;
  int64_t size_bytes = 0;
  int64_t modified_ms = 0;
};

// What to do with a file whose path the table has under another scheme or authority.
enum class PrefixMismatch : uint8_t { Fail, Keep, Delete };

struct OrphanOptions {
  // By default three days ago. Less than a day ago needs `force`: a file that a running write has
  // yet to commit looks like an orphan.
  std::optional<int64_t> older_than_ms;
  bool force = false;
  // A folder of the table's; by default its location.
  std::string location;
  // Stands in for listing the folder.
  std::optional<std::vector<StoredFile>> listing;
  // From names, with commas between them, to the name that they all mean.
  Properties equal_schemes;
  Properties equal_authorities;
  PrefixMismatch on_mismatch = PrefixMismatch::Fail;
  bool dry_run = false;
};

// Statistics and copies.

struct TableStatsOptions {
  std::optional<int64_t> snapshot_id;  // By default the current one.
  std::vector<std::string> columns;    // By default the top-level primitive ones.
};

struct RewritePathOptions {
  std::string source_prefix;
  std::string target_prefix;
  // Names of metadata files in the table's log. What the start version has is taken to be at the
  // target already. The end is by default the current version.
  std::string start_version;
  std::string end_version;
  // By default a new folder beside the table's metadata.
  std::string staging_location;
  bool create_file_list = true;
  // Copies the files too, and leaves neither staged files nor a list.
  bool copy_files = false;
};

struct RewritePathResult {
  // The end version at the target: what to register once the files are there.
  std::string metadata_location;
  // A CSV file with a source and a target in each line; empty if there is none.
  std::string file_list_location;
  int64_t manifests = 0;
  int64_t delete_files = 0;
};

// Looking at a table.

struct TableHealth {
  // Of the current snapshot.
  FileTally data;
  FileTally deletes;
  FileTally manifests;
  int64_t small_files = 0;  // Under 75% of the target size.
  int64_t old_spec_files = 0;
  int64_t records = 0;
  int64_t position_deletes = 0;
  int64_t equality_deletes = 0;

  int64_t snapshots = 0;
  // What no branch's head and no tag reaches: expiry can give it back.
  FileTally history;

  // Delete records for each stored row.
  double delete_ratio() const;
  // The current snapshot's files and the history's.
  FileTally total() const;
};

enum class FileRole : uint8_t {
  Data,
  PositionDeletes,
  EqualityDeletes,
  Manifest,
  ManifestList,
  Statistics,
  Metadata,
};
std::string_view to_string(FileRole role);

struct Damage {
  // `Unreadable` is a failure of storage, which says nothing about the file.
  enum class Kind : uint8_t { Missing, WrongSize, Invalid, Unreadable };

  Kind kind = Kind::Invalid;
  FileRole role = FileRole::Data;
  std::string file;
  std::string detail;
  bool in_current_snapshot = false;
  // A repair dropped the file, and only earlier snapshots still name it.
  bool repaired = false;
};
std::string_view to_string(Damage::Kind kind);

struct CheckOptions {
  // Also reads every file, and compares its rows with the recorded counts and bounds.
  bool deep = false;
  // Drops the data files that are not found from the main branch. Throws if a delete file or a
  // manifest of the current snapshot is damaged.
  bool repair = false;
};

struct CheckReport {
  FileTally checked;
  std::vector<Damage> damage;
  // The current snapshot or its nearest ancestor that has no damage.
  std::optional<int64_t> newest_whole_snapshot;
  // How to recover, or how to undo the repair.
  std::string advice;
  int64_t dropped_files = 0;
  int64_t dropped_rows = 0;

  bool is_whole() const;
};

// The policy.

struct MaintainOptions {
  // By default the table's `history.expire.max-snapshot-age-ms`, or five days.
  std::optional<std::chrono::milliseconds> expire_older_than;
  // By default the table's `maintenance.orphans.min-age-ms`, or three days.
  std::optional<std::chrono::milliseconds> orphans_older_than;
  bool force = false;  // See `OrphanOptions`.
  // Compaction leaves alone the partitions whose files a writer changed as recently as this.
  std::optional<std::chrono::milliseconds> yield_to_writers;
  bool dry_run = false;
};

struct MaintenanceStep {
  // `Yielded`: a writer got there first, and the next run will try again.
  enum class Outcome : uint8_t { Done, Planned, Skipped, Yielded, Failed };

  std::string action;  // The procedure that does the same.
  Outcome outcome = Outcome::Done;
  // Files that a rewrite replaced, or that cleaning deleted. Estimates in a dry run.
  FileTally removed;
  FileTally added;
  std::string note;
};
std::string_view to_string(MaintenanceStep::Outcome outcome);

struct MaintenanceReport {
  TableHealth before;
  TableHealth after;  // As `before` in a dry run.
  // Empty when nothing was worth doing.
  std::vector<MaintenanceStep> steps;
  // What was deleted from storage, or would be.
  FileTally freed;
  // Why the last step failed. No later one was tried.
  std::optional<Error> failure;
};

}  // namespace bergy
