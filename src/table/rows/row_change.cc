#include "table/rows/row_change.h"

#include <numeric>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "format/value_codec.h"
#include "format/value_conversion.h"
#include "table/bound_scan.h"
#include "table/rows/each_file.h"
#include "table/rows/position_deletes.h"
#include "table/rows/replay.h"

namespace bergy {
namespace {

std::string property_for(RowCommand command, std::string_view setting) {
  switch (command) {
    case RowCommand::Delete: return format_text("write.delete.{}", setting);
    case RowCommand::Update: return format_text("write.update.{}", setting);
    case RowCommand::Merge: return format_text("write.merge.{}", setting);
  }
  fail(ErrorKind::InvalidArgument, "there is no row command {}", std::to_underlying(command));
}

WriteMode mode_for(const TableMetadata& table, RowCommand command) {
  const std::string property = property_for(command, "mode");
  const std::string mode = text_property(table.properties, property, "copy-on-write");
  if (equals_ignoring_case(mode, "copy-on-write")) return WriteMode::CopyOnWrite;
  if (!equals_ignoring_case(mode, "merge-on-read")) {
    fail(ErrorKind::InvalidArgument,
         "property '{}' must be copy-on-write or merge-on-read, not '{}'", property, mode);
  }
  return table.format_version >= 2 ? WriteMode::MergeOnRead : WriteMode::CopyOnWrite;
}

std::vector<ScanTask> plan_for(const EditTarget& target, const SnapshotPtr& snapshot) {
  // A rival's equality deletes are told apart by the identifier fields' bounds.
  std::vector<int32_t> ids = field_ids_of(target.filter);
  ids.append_range(target.table.metadata->schema().identifier_field_ids);
  return plan_scan(target.table, {.snapshot = snapshot,
                                  .filter = target.filter,
                                  .metrics_for = std::move(ids),
                                  .for_whole_files = target.mode == WriteMode::CopyOnWrite});
}

Filter bind_where(const PendingTable& table, const Predicate& where) {
  return bind_predicate(where, table.context().metadata->schema());
}

// Edits every row that matches by the first clause. `values_for` is given their `projection`.
void edit_matching(RowEditor& editor, const Schema& projection,
                   const std::function<Batch(const Batch&)>& values_for) {
  const ReadRequest request{.projection = with_positions(*editor.table().metadata, projection),
                            .filter = editor.filter()};
  for_each_file(editor.table(), request, editor.tasks(),
                [&](size_t task, arrow::RecordBatchReader& rows, const TableContext&) {
                  while (const Batch batch = next_batch(rows)) {
                    if (batch->num_rows() == 0) continue;
                    const Batch given =
                        value_or_throw(batch->RemoveColumn(batch->num_columns() - 1));
                    editor.add(task, positions_of(*batch), values_for(given));
                  }
                });
}

Clauses one_update(const Schema& schema, const std::vector<std::string>& names) {
  if (names.empty()) fail(ErrorKind::InvalidArgument, "an update must assign a column");
  std::vector<ColumnPath> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(schema.resolve(name));
  return {schema, columns, {assigning_all(RowAction::Update, columns.size())}};
}

Value as_value_of(const Field& field, const Value& value) {
  if (is_value_of(field.type, value)) return value;
  std::optional<TypeKind> given;
  if (std::holds_alternative<std::string>(value)) given = TypeKind::String;
  if (std::holds_alternative<int64_t>(value)) given = TypeKind::Long;
  if (std::holds_alternative<double>(value)) given = TypeKind::Double;
  if (!given || field.type.is_nested()) {
    fail(ErrorKind::InvalidArgument, "column '{}' of type {} cannot take that value", field.name,
         to_string(field.type));
  }
  return with_context({.field = field.name},
                      [&] { return convert_value(value, {*given}, field.type); });
}

// Turns the first columns of an engine's stream into edits.
class EditDecoder {
 public:
  static constexpr int kColumns = 3;

  EditDecoder(std::span<const ScanTask> tasks, const Clauses& clauses) : clauses_(clauses) {
    for (size_t i = 0; i < tasks.size(); ++i) task_of_[tasks[i].file.path] = i;
  }

  std::vector<RowEdit> decode(const Batch& batch) const {
    const Batch places = conform(
        value_or_throw(value_or_throw(batch->SelectColumns({0, 1, 2}))
                           ->RenameColumns({"_file", "_pos", "clause"})),
        {.fields = {{.id = 1, .name = "_file", .type = {TypeKind::String}},
                    {.id = 2, .name = "_pos", .type = {TypeKind::Long}},
                    {.id = 3, .name = "clause", .type = {TypeKind::Long}, .required = true}}});
    const auto& files = static_cast<const arrow::StringArray&>(*places->column(0));
    const auto& positions = static_cast<const arrow::Int64Array&>(*places->column(1));
    const auto& clauses = static_cast<const arrow::Int64Array&>(*places->column(2));
    std::vector<RowEdit> edits;
    for (int64_t row = 0; row < places->num_rows(); ++row) {
      RowEdit& edit = edits.emplace_back(static_cast<size_t>(clauses.Value(row)));
      if (edit.clause >= clauses_.size()) {
        fail(ErrorKind::InvalidArgument, "there is no clause {}", clauses.Value(row));
      }
      if (clauses_.action(edit.clause) == RowAction::Insert) continue;
      if (files.IsNull(row) || positions.IsNull(row)) {
        fail(ErrorKind::InvalidArgument, "a change to a stored row needs its file and position");
      }
      edit.task = find_task(files.GetView(row));
      edit.position = positions.Value(row);
    }
    return edits;
  }

 private:
  size_t find_task(std::string_view path) const {
    const auto found = task_of_.find(path);
    if (found != task_of_.end()) return found->second;
    throw Error(ErrorKind::InvalidArgument,
                format_text("'{}' is not among the data files that the change may touch", path),
                {.hint = "Take files from a scan of the version that is being changed."});
  }

  const Clauses& clauses_;
  std::unordered_map<std::string_view, size_t> task_of_;
};

}  // namespace

RowChange::RowChange(PendingTable& table, RowCommand command, const Filter& filter,
                     const WriteOptions& options)
    : table_(table),
      change_(begin_change(table, options)),
      target_{.table = table.context(),
              .committed = table.latest().metadata,
              .written = table.written(),
              .mode = mode_for(*change_.written_for, command),
              .filter = filter,
              .log = table.is_in_transaction() ? &edited_ : nullptr},
      snapshot_(branch_base(*change_.written_for, options.branch)) {
  if (table.isolation(property_for(command, "isolation-level")) == Isolation::Serializable) {
    change_.row_checks = {.scope = {.filter = filter}};
  }
}

std::vector<ScanTask> RowChange::plan() const { return plan_for(target_, snapshot_); }

RowsResult RowChange::stage(RowsResult counts) {
  const auto replaying = [&](SnapshotProducer producer, SnapshotChange change) {
    return replaying_action(std::move(producer), std::move(change),
                            {.committed = target_.committed,
                             .mode = target_.mode,
                             .filter = target_.filter,
                             .before = snapshot_,
                             .files = std::move(edited_),
                             .adds_rows = counts.inserted_rows + counts.updated_rows > 0});
  };
  const ActionMaker make_action =
      table_.is_in_transaction() ? ActionMaker(replaying) : snapshot_action;
  counts.snapshot = stage_change(table_, std::move(change_), make_action).snapshot;
  return counts;
}

RemovedRows remove_matching_rows(const EditTarget& target, const SnapshotPtr& snapshot,
                                 SnapshotChange& change) {
  RemovedRows removed;
  std::vector<ScanTask> others;
  for (ScanTask& task : plan_for(target, snapshot)) {
    if (!task.all_rows_match) {
      others.push_back(std::move(task));
      continue;
    }
    change.removed.push_back(task.file);
    if (target.log != nullptr) target.log->push_back({task});
    removed.whole_files.push_back(std::move(task));
  }
  RowEditor editor(target, std::move(others));
  edit_matching(editor, {}, [](const Batch&) { return nullptr; });
  removed.rows_of_other_files = editor.finish(change).deleted_rows;
  return removed;
}

RowsResult delete_rows(PendingTable& table, const Predicate& where, const WriteOptions& options) {
  RowChange change(table, RowCommand::Delete, bind_where(table, where), options);
  const RemovedRows removed =
      remove_matching_rows(change.target(), change.snapshot(), change.files());
  return change.stage({.deleted_rows = removed.rows_of_other_files +
                                       count_live_rows(table.context(), removed.whole_files)});
}

RowsResult update_rows(PendingTable& table, const std::vector<Assignment>& assignments,
                       const Predicate& where, const WriteOptions& options) {
  RowChange change(table, RowCommand::Update, bind_where(table, where), options);
  std::vector<std::string> names;
  names.reserve(assignments.size());
  for (const Assignment& assignment : assignments) names.push_back(assignment.column);
  const Clauses clauses = one_update(table.context().metadata->schema(), names);
  const std::vector<Field>& fields = clauses.values().fields;
  std::vector<Value> values;
  for (size_t i = 0; i < fields.size(); ++i) {
    values.push_back(as_value_of(fields[i], assignments[i].value));
  }

  RowEditor editor(change.target(), change.plan(), clauses);
  edit_matching(editor, {}, [&](const Batch& rows) {
    arrow::ArrayVector columns;
    for (size_t i = 0; i < fields.size(); ++i) {
      columns.push_back(make_constant_array(fields[i].type, values[i], rows->num_rows()));
    }
    return arrow::RecordBatch::Make(to_arrow(clauses.values()), rows->num_rows(), columns);
  });
  return change.stage(editor);
}

RowsResult update_rows(PendingTable& table, const ComputedUpdate& update, const Predicate& where,
                       const WriteOptions& options) {
  if (!update.compute) fail(ErrorKind::InvalidArgument, "the update has no function");
  const TableContext context = table.context();
  RowChange change(table, RowCommand::Update, bind_where(table, where), options);
  RowEditor editor(change.target(), change.plan(),
                   one_update(context.metadata->schema(), update.set));
  std::mutex one_at_a_time;
  edit_matching(editor, bind_scan(context, {.select = update.from}).request.projection,
                [&](const Batch& rows) {
                  const std::scoped_lock lock(one_at_a_time);
                  Batch values = update.compute(rows);
                  if (values && values->num_rows() == rows->num_rows()) return values;
                  fail(ErrorKind::InvalidArgument, "the update's function gave {} rows for {}",
                       values ? values->num_rows() : 0, rows->num_rows());
                });
  return change.stage(editor);
}

RowsResult change_rows(PendingTable& table, const RowChanges& changes,
                       const WriteOptions& options) {
  if (!changes.rows) fail(ErrorKind::InvalidArgument, "the stream of rows is null");
  const Clauses clauses(table.context().metadata->schema(), changes.columns, changes.clauses);
  std::vector<int> values(changes.columns.size());
  std::ranges::iota(values, EditDecoder::kColumns);
  if (changes.rows->schema()->num_fields() != EditDecoder::kColumns + std::ssize(values)) {
    fail(ErrorKind::InvalidArgument,
         "changes need a file, a position, a clause and {} values, but have {} columns",
         values.size(), changes.rows->schema()->num_fields());
  }

  RowChange change(table, changes.command, bind_where(table, changes.where), options);
  RowEditor editor(change.target(), change.plan(), clauses);
  const EditDecoder decoder(editor.tasks(), clauses);
  while (const Batch batch = next_batch(*changes.rows)) {
    editor.add(decoder.decode(batch), value_or_throw(batch->SelectColumns(values)));
  }
  return change.stage(editor);
}

}  // namespace bergy
