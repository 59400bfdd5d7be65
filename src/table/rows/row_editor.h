#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "format/scan_task.h"
#include "manifest/deletion_vector.h"
#include "table/rows/clauses.h"
#include "table/rows/spool.h"
#include "table/write.h"

namespace bergy {

enum class WriteMode : uint8_t { CopyOnWrite, MergeOnRead };

// The rows of one data file that were updated or deleted.
struct EditedFile {
  ScanTask task;
  std::optional<PositionSet> positions;  // None for all.
};

// Where edits are made.
struct EditTarget {
  TableContext table;
  // As the catalog has it, without what is staged. Null for a table being created.
  TableMetadataPtr committed;
  WrittenFiles& written;
  WriteMode mode = WriteMode::CopyOnWrite;
  // Holds for every row that is edited.
  Filter filter;
  // If not null, is told what was edited.
  std::vector<EditedFile>* log = nullptr;
};

struct RowEdit {
  size_t clause = 0;
  // These two mean nothing to an insert.
  size_t task = 0;
  int64_t position = 0;
};

// The one way in which rows are changed: takes edits in any order, and turns them into files.
// It holds the edited positions in memory, and spills new values.
class RowEditor {
 public:
  RowEditor(EditTarget target, std::vector<ScanTask> tasks, Clauses clauses = {});

  const TableContext& table() const { return target_.table; }
  const Filter& filter() const { return target_.filter; }
  const std::vector<ScanTask>& tasks() const { return tasks_; }

  // `values` has a row for each edit, and may be null if no clause assigns anything. Refuses a
  // second edit of one row. Safe to call from several threads.
  void add(std::span<const RowEdit> edits, const Batch& values = nullptr);
  // The same for rows of one task, by the first clause.
  void add(size_t task, std::span<const int64_t> positions, const Batch& values = nullptr);

  // Writes the files, and adds to `change` those that come and go. Call it once.
  RowsResult finish(SnapshotChange& change);

 private:
  struct Positions {
    PositionSet mentioned;
    PositionSet deleted;
    PositionSet updated;
  };

  void note(const RowEdit& edit, RowAction action);
  void hold_updates(std::span<const RowEdit> edits, const Batch& values,
                    std::span<const uint32_t> rows);
  void write_new(const Batch& rows);
  // Into a run for each task, in order of position.
  void sort_updates(Spool& runs);
  void copy_on_write(const Spool& updates, SnapshotChange& change);
  void merge_on_read(const Spool& updates, SnapshotChange& change);

  EditTarget target_;
  std::vector<ScanTask> tasks_;
  Clauses clauses_;
  Schema update_schema_;

  std::mutex mutex_;
  std::vector<Positions> positions_;
  Sorter updates_;
  // Inserted rows, and under merge-on-read the updated ones.
  std::optional<DataWriter> new_rows_;
  RowsResult counts_;
};

}  // namespace bergy
