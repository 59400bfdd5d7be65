#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "commit/attempt.h"
#include "expr/filter.h"
#include "format/manifest_file.h"

namespace bergy {

using PartitionKey = std::pair<int32_t, Partition>;  // With the id of its spec.

// The rows that some work depends on.
struct RowScope {
  Filter filter;
  // Narrows the scope for files of the specs that occur here.
  std::set<PartitionKey> partitions;
};

// What rivals must not have done to a scope. Compaction changes no row, so it counts as neither.
struct RowChecks {
  RowScope scope;
  bool no_added_rows = true;
  bool no_removed_rows = true;
};

// What rivals must not have done to the data files that a change rewrites or deletes rows from.
struct FileChecks {
  std::vector<const DataFile*> files;
  // The change only removes rows, so it loses nothing when a rival removed some too.
  bool allow_plain_deletes = false;
  // The new files keep an old sequence number, so later equality deletes still reach them.
  bool allow_equality_deletes = false;
  // A file has one deletion vector at most, so even a rival that rewrote deletes is in the way.
  bool adds_vectors = false;
};

// The head of `branch`, or of the main branch that it would be made from.
SnapshotPtr branch_base(const TableMetadata& table, std::string_view branch);

// What others committed to `branch` since the attempt's start, oldest first. Throws `Conflict` when
// that cannot be told, as after a rollback.
std::vector<SnapshotPtr> rivals_of(const Attempt& attempt, std::string_view branch);

// The entries that `snapshot` itself added or removed, less those that `filter` rules out.
std::vector<ManifestEntry> changes_of(const TableContext& table, const Snapshot& snapshot,
                                      const Filter& filter = {});

// These throw `Conflict`, naming the rival and why.
void check_rows(const TableContext& table, std::span<const SnapshotPtr> rivals,
                const RowChecks& checks);
void check_files(const TableContext& table, std::span<const SnapshotPtr> rivals,
                 const FileChecks& checks);
// That values which were stored under `written` can be read under the table's current schema.
void check_readable(const Schema& written, const TableMetadata& table);
// That columns have not both gone and come, as by CREATE OR REPLACE: the values would vanish, and
// nulls stand in their place.
void check_not_replaced(const Schema& written, const TableMetadata& table);
// That files which were written for the version `written` still mean the same in the attempt's.
void check_same_shape(const Attempt& attempt, const TableMetadata& written);

}  // namespace bergy
