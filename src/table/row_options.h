#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "table/options.h"

namespace arrow {
class RecordBatch;
class RecordBatchReader;
}  // namespace arrow

// What row-level changes and change feeds take and give.
namespace bergy {

struct RowsResult {
  SnapshotPtr snapshot;  // Null when there was nothing to commit.
  int64_t inserted_rows = 0;
  int64_t updated_rows = 0;
  int64_t deleted_rows = 0;
};

// Gives a column, or with "a.b" a field of a struct, one value. Text and numbers are converted to
// the column's type.
struct Assignment {
  std::string column;
  Value value;
};

struct ComputedUpdate {
  // The columns that `compute` returns, in its order.
  std::vector<std::string> set;
  // The columns that it is given, as a scan selects them; by default all.
  std::vector<std::string> from;
  // Returns a row for each matching row. It is called for one batch at a time, from any thread, and
  // again for the same rows if the update loses a race.
  std::function<std::shared_ptr<arrow::RecordBatch>(const std::shared_ptr<arrow::RecordBatch>&)>
      compute;
};

struct UpsertOptions {
  // The key; by default the table's identifier fields.
  std::vector<std::string> on;
  WriteOptions write;
};

struct PartitionOverwriteOptions {
  // The rows were computed from this handle's version of the table, so a rival that has changed
  // their partitions since is a conflict. Otherwise the rival's rows are replaced too.
  bool rows_depend_on_table = false;
  WriteOptions write;
};

// Chooses the table properties that apply: `write.delete.mode`, `write.merge.isolation-level`...
enum class RowCommand : uint8_t { Delete, Update, Merge };

// `Keep` changes nothing, but still refuses a second mention of its row.
enum class RowAction : uint8_t { Delete, Update, Insert, Keep };

struct RowClause {
  RowAction action = RowAction::Delete;
  // Positions in `RowChanges::columns`. In the other columns an update keeps the stored values and
  // an insert takes the defaults.
  std::vector<size_t> assigns;
};

// Changes to single rows, as an engine found them in a scan.
struct RowChanges {
  RowCommand command = RowCommand::Merge;
  // The columns and struct fields that any clause assigns.
  std::vector<ColumnPath> columns;
  std::vector<RowClause> clauses;
  // In any order. By position: the `_file` and `_pos` of the stored row, which an insert leaves
  // null; the number of its clause, from 0; and a value for each of `columns`.
  std::shared_ptr<arrow::RecordBatchReader> rows;
  // Holds for every stored row that is changed, or that the changes depend on. The narrower it is,
  // the fewer files are planned and the fewer rivals conflict.
  Predicate where;
};

enum class ChangeFeed : uint8_t {
  // The rows that appends added, in the table's columns. Other snapshots are passed over.
  Appends,
  // Each snapshot's inserts and deletes, with `_change_type`, `_change_ordinal` and
  // `_commit_snapshot_id`.
  Changelog,
  // The same, with the delete and the insert of one key as UPDATE_BEFORE and UPDATE_AFTER.
  UpdatePairs,
  // The changelog less the rows that came and went, or went and came back.
  Net,
};

struct ChangeOptions {
  AsOf from;  // Exclusive. By default from before the table had rows.
  AsOf to;    // Inclusive. By default the current snapshot.
  ChangeFeed feed = ChangeFeed::Changelog;
  // The key of update pairs; by default the table's identifier fields, else the row id.
  std::vector<std::string> on;
};

}  // namespace bergy
