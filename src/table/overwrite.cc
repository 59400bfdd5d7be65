#include "table/overwrite.h"

#include <algorithm>

#include <arrow/array/array_primitive.h>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/row_filter.h"
#include "table/rows/partition_rows.h"
#include "table/rows/row_change.h"

namespace bergy {
namespace {

// The old rows are found again when a rival has moved them, so that a compaction costs the
// overwrite a retry and not a failure. Without row checks they are found again after any rival.
class Overwrite {
 public:
  Overwrite(const TableContext& table, SnapshotChange addition, RowScope scope)
      : producer_(table), addition_(std::move(addition)), scope_(std::move(scope)) {}

  int64_t snapshot_id() const { return producer_.snapshot_id(); }

  TableUpdates operator()(Attempt& attempt) {
    const bool plan_holds = addition_.row_checks && check_rivals(attempt);
    if (!change_ || !plan_holds) plan(attempt);
    if (change_->added.empty() && change_->removed.empty()) return {};
    return producer_.produce(attempt, *change_);
  }

 private:
  // Returns whether they only appended.
  bool check_rivals(const Attempt& attempt) const {
    const std::vector<SnapshotPtr> rivals = rivals_of(attempt, addition_.branch);
    check_rows(attempt.table, rivals, *addition_.row_checks);
    return std::ranges::all_of(
        rivals, [](const SnapshotPtr& rival) { return rival->operation == Operation::Append; });
  }

  void plan(Attempt& attempt) {
    const SnapshotPtr head = branch_base(*attempt.table.metadata, addition_.branch);
    change_ = addition_;
    change_->row_checks.reset();
    change_->planned_on = attempt.latest;
    const EditTarget target{.table = attempt.table,
                            .committed = attempt.latest,
                            .written = attempt.written,
                            .filter = scope_.filter};
    if (scope_.partitions.empty()) {
      remove_matching_rows(target, head, *change_);
    } else {
      remove_partition_rows(target, head, scope_, *change_);
    }
  }

  SnapshotProducer producer_;
  SnapshotChange addition_;
  RowScope scope_;
  std::optional<SnapshotChange> change_;
};

// A retry removes whatever matches by then. A transaction must not take rows that it never saw.
RowChecks checks_for(const PendingTable& table, const RowScope& scope) {
  return {.scope = scope,
          .no_added_rows =
              table.is_in_transaction() ||
              table.isolation("write.overwrite.isolation-level") == Isolation::Serializable};
}

WriteResult stage_overwrite(PendingTable& table, SnapshotChange addition, RowScope scope) {
  WriteResult result = count_added(addition.added);
  Overwrite overwrite(table.context(), std::move(addition), std::move(scope));
  const int64_t id = overwrite.snapshot_id();
  table.stage(std::move(overwrite));
  result.snapshot = table.context().metadata->find_snapshot(id);
  return result;
}

}  // namespace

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

WriteResult overwrite_with(PendingTable& table, SnapshotChange addition, const Filter& filter) {
  const RowScope scope{.filter = filter};
  addition.row_checks = checks_for(table, scope);
  table.record_read(addition.branch, filter);
  return stage_overwrite(table, std::move(addition), scope);
}

WriteResult overwrite_partitions_with(PendingTable& table, SnapshotChange addition,
                                      bool rows_depend_on_table) {
  if (addition.added.empty()) return {};
  addition.summary["replace-partitions"] = "true";
  const RowScope scope = partitions_of(*addition.written_for, addition.added);
  if (rows_depend_on_table) addition.row_checks = checks_for(table, scope);
  return stage_overwrite(table, std::move(addition), scope);
}

WriteResult overwrite_rows(PendingTable& table, const BatchReader& rows, const Predicate& where,
                           const WriteOptions& options) {
  merge_schema_if_asked(table, *rows->schema(), options);
  const TableContext context = table.context();
  const Schema& schema = context.metadata->schema();
  const Filter filter = bind_predicate(where, schema);

  SnapshotChange change = begin_change(table, options);
  change.added = write_rows(context, table.written(), *require_matching(rows, schema, filter));
  return overwrite_with(table, std::move(change), filter);
}

WriteResult overwrite_partitions(PendingTable& table, const BatchReader& rows,
                                 const PartitionOverwriteOptions& options) {
  merge_schema_if_asked(table, *rows->schema(), options.write);
  SnapshotChange change = begin_change(table, options.write);
  change.added = write_rows(table.context(), table.written(), *rows);
  return overwrite_partitions_with(table, std::move(change), options.rows_depend_on_table);
}

}  // namespace bergy
