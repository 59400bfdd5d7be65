#include "table/rows/row_editor.h"

#include "data/arrow_types.h"
#include "table/copy_on_write.h"
#include "table/rows/columns.h"
#include "table/rows/each_file.h"
#include "table/rows/file_edit.h"
#include "table/rows/position_deletes.h"
#include "table/rows/row_keys.h"

// Of the memory budget, an eighth each holds the updates as they are sorted and afterwards, a
// quarter goes to the new rows, and half to the files that are being read and rewritten.
namespace bergy {
namespace {

Schema update_schema(const Clauses& clauses) {
  Schema schema = clauses.values();
  for (const int32_t id : {kUpdateClause, kUpdateTask, kUpdatePosition}) {
    schema.fields.push_back({.id = id, .name = std::to_string(id), .type = {TypeKind::Long}});
  }
  return schema;
}

TableContext with_share(const TableContext& table, int64_t parts) {
  return {table.metadata, table.io, share_of(table.runtime, parts)};
}

std::vector<DataFile> finish_files(DataWriter& writer, WrittenFiles& written) {
  std::vector<DataFile> files = writer.finish();
  for (const DataFile& file : files) written.add(file.path);
  return files;
}

}  // namespace

RowEditor::RowEditor(EditTarget target, std::vector<ScanTask> tasks, Clauses clauses)
    : target_(std::move(target)),
      tasks_(std::move(tasks)),
      clauses_(std::move(clauses)),
      update_schema_(update_schema(clauses_)),
      positions_(tasks_.size()),
      updates_(share_of(table().runtime, 8),
               ascending_by({kUpdateTask, kUpdatePosition}, update_schema_)) {}

void RowEditor::add(std::span<const RowEdit> edits, const Batch& values) {
  const Runtime& runtime = table().runtime;
  runtime.cancellation->check();
  const Batch conformed = values
                              ? clauses_.conform_values(values)
                              : arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector{}),
                                                         std::ssize(edits), arrow::ArrayVector{});
  std::vector<std::vector<uint32_t>> inserts(clauses_.size());
  std::vector<uint32_t> updates;

  const std::scoped_lock lock(mutex_);
  for (uint32_t row = 0; row < edits.size(); ++row) {
    const RowAction action = clauses_.action(edits[row].clause);
    note(edits[row], action);
    if (action == RowAction::Insert) inserts[edits[row].clause].push_back(row);
    if (action == RowAction::Update) updates.push_back(row);
  }
  if (!updates.empty()) hold_updates(edits, conformed, updates);
  for (size_t clause = 0; clause < inserts.size(); ++clause) {
    if (inserts[clause].empty()) continue;
    write_new(take_rows(runtime, clauses_.inserted_columns(clause, conformed), inserts[clause]));
  }
}

void RowEditor::add(size_t task, std::span<const int64_t> positions, const Batch& values) {
  std::vector<RowEdit> edits;
  edits.reserve(positions.size());
  for (const int64_t position : positions) edits.push_back({.task = task, .position = position});
  add(edits, values);
}

void RowEditor::note(const RowEdit& edit, RowAction action) {
  if (action == RowAction::Insert) {
    ++counts_.inserted_rows;
    return;
  }
  const DataFile& file = tasks_[edit.task].file;
  if (edit.position < 0 || edit.position >= file.record_count) {
    fail(ErrorKind::InvalidArgument, "there is no row to change at position {} of '{}'",
         edit.position, file.path);
  }
  Positions& positions = positions_[edit.task];
  const auto position = static_cast<uint64_t>(edit.position);
  if (!positions.mentioned.addChecked(position)) {
    throw Error(ErrorKind::InvalidArgument,
                format_text("more than one source row matches the row at position {} of '{}'",
                            position, file.path),
                {.hint = "Nothing was changed. Remove the duplicates from the source, or match on "
                         "more columns."});
  }
  if (action == RowAction::Delete) {
    positions.deleted.add(position);
    ++counts_.deleted_rows;
  } else if (action == RowAction::Update) {
    positions.updated.add(position);
    ++counts_.updated_rows;
  }
}

void RowEditor::hold_updates(std::span<const RowEdit> edits, const Batch& values,
                             std::span<const uint32_t> rows) {
  std::vector<int64_t> clauses;
  std::vector<int64_t> tasks;
  std::vector<int64_t> positions;
  for (const uint32_t row : rows) {
    clauses.push_back(static_cast<int64_t>(edits[row].clause));
    tasks.push_back(static_cast<int64_t>(edits[row].task));
    positions.push_back(edits[row].position);
  }
  arrow::ArrayVector columns = take_rows(table().runtime, values, rows)->columns();
  for (auto* column : {&clauses, &tasks, &positions}) {
    columns.push_back(long_column(std::move(*column)));
  }
  updates_.add(arrow::RecordBatch::Make(to_arrow(update_schema_), std::ssize(rows), columns));
}

void RowEditor::write_new(const Batch& rows) {
  if (rows->num_rows() == 0) return;
  if (!new_rows_) {
    const bool holds_updates = target_.mode == WriteMode::MergeOnRead;
    new_rows_.emplace(with_share(table(), 4), DataWriterOptions{.keep_row_lineage = holds_updates});
  }
  new_rows_->write(rows);
}

void RowEditor::sort_updates(Spool& runs) {
  if (counts_.updated_rows == 0) return;
  updates_.finish([&](const Batch& batch) {
    const std::span<const int64_t> tasks = longs_of(*batch, batch->num_columns() + kUpdateTask);
    for (int64_t first = 0; first < std::ssize(tasks);) {
      const int64_t end = std::ranges::upper_bound(tasks, tasks[first]) - tasks.begin();
      runs.append(batch->Slice(first, end - first), tasks[first]);
      first = end;
    }
  });
}

RowsResult RowEditor::finish(SnapshotChange& change) {
  Spool updates(to_arrow(update_schema_), table().runtime.memory_bytes / 8, tasks_.size());
  sort_updates(updates);
  switch (target_.mode) {
    case WriteMode::CopyOnWrite: copy_on_write(updates, change); break;
    case WriteMode::MergeOnRead: merge_on_read(updates, change); break;
  }
  if (new_rows_) change.added.append_range(finish_files(*new_rows_, target_.written));
  for (size_t i = 0; target_.log != nullptr && i < tasks_.size(); ++i) {
    PositionSet edited = positions_[i].deleted | positions_[i].updated;
    if (!edited.isEmpty()) target_.log->push_back({tasks_[i], std::move(edited)});
  }
  return counts_;
}

void RowEditor::copy_on_write(const Spool& updates, SnapshotChange& change) {
  std::vector<size_t> numbers;
  std::vector<ScanTask> rewritten;
  for (size_t i = 0; i < tasks_.size(); ++i) {
    if (positions_[i].deleted.isEmpty() && positions_[i].updated.isEmpty()) continue;
    change.removed.push_back(tasks_[i].file);
    if (std::cmp_equal(positions_[i].deleted.cardinality(), tasks_[i].file.record_count)) continue;
    numbers.push_back(i);
    rewritten.push_back(tasks_[i]);
  }

  // A writer for each file keeps the table clustered as it was.
  const Schema projection = rewrite_projection(*table().metadata);
  std::vector<std::vector<DataFile>> files(rewritten.size());
  for_each_file(with_share(table(), 2),
                {.projection = with_positions(*table().metadata, projection)}, rewritten,
                [&](size_t i, arrow::RecordBatchReader& rows, const TableContext& lane) {
                  FileEdit edit(target_, clauses_, projection, rewritten[i].file,
                                positions_[numbers[i]].deleted, updates.read(numbers[i]));
                  DataWriter writer(lane, {.keep_row_lineage = true});
                  while (const Batch batch = next_batch(rows)) {
                    writer.write(edit.surviving_rows(batch));
                  }
                  edit.check_complete();
                  files[i] = finish_files(writer, target_.written);
                });
  change.added.append_range(files | std::views::join);
}

void RowEditor::merge_on_read(const Spool& updates, SnapshotChange& change) {
  std::vector<size_t> numbers;
  std::vector<ScanTask> updated;
  std::vector<PositionSet> hidden;
  for (size_t i = 0; i < tasks_.size(); ++i) {
    hidden.push_back(positions_[i].deleted | positions_[i].updated);
    if (positions_[i].updated.isEmpty()) continue;
    numbers.push_back(i);
    updated.push_back(tasks_[i]);
  }

  Schema projection;
  for (int index = 0; const Field& field : rewrite_projection(*table().metadata).fields) {
    if (!clauses_.always_replaces(index++)) projection.fields.push_back(field);
  }
  const ReadRequest request{.projection = with_positions(*table().metadata, projection),
                            .filter = filter(),
                            .filter_is_hint = true};
  const PositionSet none;
  for_each_file(with_share(table(), 2), request, updated,
                [&](size_t i, arrow::RecordBatchReader& rows, const TableContext&) {
                  FileEdit edit(target_, clauses_, projection, updated[i].file, none,
                                updates.read(numbers[i]));
                  for (Batch batch; edit.has_updates_left() && (batch = next_batch(rows));) {
                    const Batch changed = edit.updated_rows(batch);
                    const std::scoped_lock lock(mutex_);
                    write_new(changed);
                  }
                  edit.check_complete();
                });
  delete_positions(table(), target_.written, tasks_, std::move(hidden), change);
}

}  // namespace bergy
