#pragma once

#include "table/rows/row_editor.h"

// DELETE, UPDATE and MERGE. Each stages one snapshot.
namespace bergy {

// One statement's change to the rows that may match a filter, with the mode and the conflict checks
// that the table asks for.
class RowChange {
 public:
  RowChange(PendingTable& table, RowCommand command, const Filter& filter,
            const WriteOptions& options);
  RowChange(const RowChange&) = delete;
  RowChange& operator=(const RowChange&) = delete;

  const EditTarget& target() const { return target_; }
  SnapshotChange& files() { return change_; }
  const SnapshotPtr& snapshot() const { return snapshot_; }
  // The files that may hold a matching row.
  std::vector<ScanTask> plan() const;

  // Gives `counts` back with the snapshot.
  RowsResult stage(RowsResult counts);
  RowsResult stage(RowEditor& editor) { return stage(editor.finish(change_)); }

 private:
  PendingTable& table_;
  SnapshotChange change_;
  std::vector<EditedFile> edited_;
  EditTarget target_;
  SnapshotPtr snapshot_;
};

struct RemovedRows {
  // Those that matched whole, and were not read.
  std::vector<ScanTask> whole_files;
  int64_t rows_of_other_files = 0;
};

// Adds to `change` the removal of the rows of `snapshot` that match the target's filter.
RemovedRows remove_matching_rows(const EditTarget& target, const SnapshotPtr& snapshot,
                                 SnapshotChange& change);

RowsResult delete_rows(PendingTable& table, const Predicate& where, const WriteOptions& options);
RowsResult update_rows(PendingTable& table, const std::vector<Assignment>& assignments,
                       const Predicate& where, const WriteOptions& options);
RowsResult update_rows(PendingTable& table, const ComputedUpdate& update, const Predicate& where,
                       const WriteOptions& options);
RowsResult change_rows(PendingTable& table, const RowChanges& changes, const WriteOptions& options);

}  // namespace bergy
