#include "table/overwrite.h"

#include <algorithm>

#include <arrow/array/array_primitive.h>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/row_filter.h"
#include "table/copy_on_write.h"

namespace bergy {
namespace {

// A row outside the filter would survive the next overwrite of it, and so be doubled by a rerun.
BatchReader require_matching(const BatchReader& rows, const Schema& schema, const Filter& filter) {
  if (filter.is_always(true)) return rows;
  return make_reader(to_arrow(schema), [rows, schema, filter]() -> Batch {
    const Batch given = next_batch(*rows);
    if (!given) return nullptr;
    Batch batch = conform(given, schema);
    if (evaluate(filter, schema, *batch)->false_count() > 0) {
      throw Error(ErrorKind::InvalidArgument,
                  format_text("a new row does not match {}", to_string(filter, schema)),
                  {.hint = "Widen the condition of the overwrite, or leave the row out."});
    }
    return batch;
  });
}

// The old rows are found again when a rival has moved them, so that a compaction costs the
// overwrite a retry and not a failure.
class Overwrite {
 public:
  Overwrite(const TableContext& table, SnapshotChange addition, Filter filter)
      : producer_(table), addition_(std::move(addition)), filter_(std::move(filter)) {}

  int64_t snapshot_id() const { return producer_.snapshot_id(); }

  TableUpdates operator()(Attempt& attempt) {
    const std::vector<SnapshotPtr> rivals = rivals_of(attempt, addition_.branch);
    check_rows(attempt.table, rivals, *addition_.row_checks);
    const bool only_appends = std::ranges::all_of(
        rivals, [](const SnapshotPtr& rival) { return rival->operation == Operation::Append; });
    if (!change_ || !only_appends) plan(attempt);
    if (change_->added.empty() && change_->removed.empty()) return {};
    return producer_.produce(attempt, *change_);
  }

 private:
  void plan(Attempt& attempt) {
    const SnapshotPtr head = branch_base(*attempt.table.metadata, addition_.branch);
    change_ = addition_;
    change_->row_checks.reset();
    change_->planned_on = attempt.latest;
    remove_matching_rows(attempt.table, attempt.written, head, filter_, *change_);
  }

  SnapshotProducer producer_;
  SnapshotChange addition_;
  Filter filter_;
  std::optional<SnapshotChange> change_;
};

}  // namespace

WriteResult overwrite_rows(PendingTable& table, const BatchReader& rows, const Predicate& where,
                           const WriteOptions& options) {
  merge_schema_if_asked(table, *rows->schema(), options);
  const TableContext context = table.context();
  const Schema& schema = context.metadata->schema();
  const Filter filter = bind_predicate(where, schema);

  SnapshotChange change = begin_change(table, options);
  change.added = write_rows(context, table.written(), *require_matching(rows, schema, filter));
  change.row_checks = {.scope = {.filter = filter},
                       .no_added_rows = table.isolation("write.overwrite.isolation-level") ==
                                        Isolation::Serializable};
  table.record_read(options.branch, filter);
  WriteResult result = count_added(change.added);

  Overwrite overwrite(context, std::move(change), filter);
  const int64_t id = overwrite.snapshot_id();
  table.stage(std::move(overwrite));
  result.snapshot = table.context().metadata->find_snapshot(id);
  return result;
}

}  // namespace bergy
