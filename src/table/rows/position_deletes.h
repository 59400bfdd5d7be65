#pragma once

#include <functional>
#include <span>

#include "commit/snapshot_change.h"
#include "format/scan_task.h"
#include "manifest/deletion_vector.h"

namespace bergy {

// The positions that each task's delete files and vector delete. A shared file is read once, and
// `on_read` is called after each, one call at a time, with how many there are.
std::vector<PositionSet> deleted_positions(const TableContext& table,
                                           const std::vector<const ScanTask*>& tasks,
                                           const std::function<void(int64_t files)>& on_read = {});

// Adds to `change` the deletion of `positions[i]` from `tasks[i]`, without rewriting it: a position
// delete file in version 2, and from version 3 a vector that takes over the file's earlier deletes.
// A file that has no row left is removed instead.
void delete_positions(const TableContext& table, WrittenFiles& written,
                      std::span<const ScanTask> tasks, std::vector<PositionSet> positions,
                      SnapshotChange& change);

// Opens a data file only if equality deletes apply to it.
int64_t count_live_rows(const TableContext& table, std::span<const ScanTask> tasks);

}  // namespace bergy
