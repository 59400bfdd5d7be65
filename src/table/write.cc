#include "table/write.h"

#include "commit/conflicts.h"
#include "data/arrow_types.h"
#include "format/schema_change.h"

namespace bergy {

SnapshotChange begin_change(const PendingTable& table, const WriteOptions& options) {
  SnapshotChange change{.written_for = table.context().metadata,
                        .branch = options.branch,
                        .summary = options.summary};
  if (options.branch.empty()) fail(ErrorKind::InvalidArgument, "a branch needs a name");
  if (options.wap_id.empty()) return change;

  if (!boolean_property(change.written_for->properties, "write.wap.enabled", false)) {
    throw Error(ErrorKind::InvalidArgument,
                format_text("the write cannot be staged as '{}'", options.wap_id),
                {.hint = "Set the table property write.wap.enabled to true."});
  }
  if (options.branch != kMainBranch) {
    fail(ErrorKind::InvalidArgument, "a write goes to branch '{}' or is staged as '{}', not both",
         options.branch, options.wap_id);
  }
  change.stage_only = true;
  change.summary["wap.id"] = options.wap_id;
  return change;
}

void merge_schema_if_asked(PendingTable& table, const arrow::Schema& rows,
                           const WriteOptions& options) {
  if (!options.merge_schema) return;
  const SchemaChange merge =
      UnionByName{from_arrow(rows, table.context().metadata->format_version)};
  table.stage(
      [merge](Attempt& attempt) { return evolve_schema(*attempt.table.metadata, {&merge, 1}); });
}

std::vector<DataFile> write_rows(const TableContext& table, WrittenFiles& written,
                                 arrow::RecordBatchReader& rows, DataWriterOptions options) {
  // The other half of the memory is for whatever makes the rows: a scan, or a query.
  TableContext half = table;
  half.runtime.memory_bytes /= 2;
  DataWriter writer(half, options);
  while (const Batch batch = next_batch(rows)) {
    table.runtime.cancellation->check();
    writer.write(batch);
  }
  std::vector<DataFile> files = writer.finish();
  for (const DataFile& file : files) written.add(file.path);
  return files;
}

WriteResult count_added(const std::vector<DataFile>& files) {
  WriteResult result;
  for (const DataFile& file : files) {
    if (file.content != FileContent::Data) continue;
    ++result.added_files;
    result.added_rows += file.record_count;
  }
  return result;
}

WriteResult stage_change(PendingTable& table, SnapshotChange change,
                         const ActionMaker& make_action) {
  if (change.row_checks && change.row_checks->scope.partitions.empty()) {
    table.record_read(change.branch, change.row_checks->scope.filter);
  }
  if (change.added.empty() && change.removed.empty()) return {};
  WriteResult result = count_added(change.added);
  SnapshotProducer producer(table.context());
  const int64_t id = producer.snapshot_id();
  change.is_part_of_more = table.is_in_transaction();
  table.stage(make_action(std::move(producer), std::move(change)));
  result.snapshot = table.context().metadata->snapshot(id);
  return result;
}

WriteResult append_rows(PendingTable& table, const BatchReader& rows, const WriteOptions& options) {
  merge_schema_if_asked(table, *rows->schema(), options);
  SnapshotChange change = begin_change(table, options);
  const TableContext context = table.context();
  // The commit builds on this list, which can arrive while the rows go out.
  const SnapshotPtr parent = branch_base(*context.metadata, change.branch);
  if (parent && !parent->manifest_list.empty()) context.io->prefetch(parent->manifest_list, 0);
  change.added = write_rows(context, table.written(), *rows);
  return stage_change(table, std::move(change));
}

}  // namespace bergy
