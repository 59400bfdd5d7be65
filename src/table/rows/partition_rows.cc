#include "table/rows/partition_rows.h"

#include "data/write/partitioner.h"
#include "expr/one_of.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"
#include "table/rows/each_file.h"

namespace bergy {
namespace {

// For each field of the scope's spec, the values that it has there.
std::vector<std::set<Value>> values_by_field(const RowScope& scope) {
  std::vector<std::set<Value>> values(scope.partitions.begin()->second.size());
  for (const auto& [spec_id, partition] : scope.partitions) {
    for (size_t i = 0; i < values.size(); ++i) values[i].insert(partition[i]);
  }
  return values;
}

// Judged by the fields that the file's spec shares with `spec`.
bool may_overlap(const TableMetadata& table, const DataFile& file, const PartitionSpec& spec,
                 const std::vector<std::set<Value>>& values) {
  for (size_t stored = 0; const PartitionField& field : table.spec(file.spec_id).fields) {
    const Value& value = file.partition.at(stored++);
    for (size_t i = 0; i < spec.fields.size(); ++i) {
      const bool is_shared = spec.fields[i].source_id == field.source_id &&
                             spec.fields[i].transform == field.transform;
      if (is_shared && !values[i].contains(value)) return false;
    }
  }
  return true;
}

void delete_rows_in(RowEditor& editor, const PartitionSpec& spec, const RowScope& scope) {
  const TableMetadata& table = *editor.table().metadata;
  std::vector<int32_t> sources;
  for (const PartitionField& field : spec.fields) {
    if (field.transform.kind == TransformKind::Void) continue;
    if (table.schema().find(field.source_id) == nullptr) {
      fail(ErrorKind::Conflict, "the column of partition field '{}' was dropped meanwhile",
           field.name);
    }
    sources.push_back(field.source_id);
  }
  const Schema columns = with_positions(table, table.schema().select(sources));
  for_each_file(editor.table(), {.projection = columns, .filter = scope.filter}, editor.tasks(),
                [&](size_t task, arrow::RecordBatchReader& rows, const TableContext& lane) {
                  while (const Batch batch = next_batch(rows)) {
                    if (batch->num_rows() == 0) continue;
                    const PartitionedRows grouped =
                        group_by_partition(lane.runtime, spec, columns, batch);
                    for (const auto& [partition, offset, length] : grouped.groups) {
                      if (!scope.partitions.contains({spec.id, partition})) continue;
                      editor.add(task, positions_of(*grouped.rows).subspan(offset, length));
                    }
                  }
                });
}

}  // namespace

RowScope partitions_of(const TableMetadata& table, std::span<const DataFile> files) {
  RowScope scope;
  for (const DataFile& file : files) scope.partitions.emplace(file.spec_id, file.partition);
  const std::vector<std::set<Value>> values = values_by_field(scope);
  std::vector<Filter> tests;
  for (size_t i = 0; i < values.size(); ++i) {
    const PartitionField& field = table.spec().fields[i];
    if (field.transform.kind != TransformKind::Identity) continue;
    tests.push_back(one_of(field.source_id, table.schema().find(field.source_id)->type, values[i]));
  }
  scope.filter = all_of(std::move(tests));
  return scope;
}

void remove_partition_rows(const EditTarget& target, const SnapshotPtr& snapshot,
                           const RowScope& scope, SnapshotChange& change) {
  const TableMetadata& table = *target.table.metadata;
  const PartitionSpec& spec = table.spec(scope.partitions.begin()->first);
  const std::vector<std::set<Value>> values = values_by_field(scope);
  std::vector<ScanTask> of_other_specs;
  plan_scan(
      target.table,
      {.snapshot = snapshot,
       .filter = scope.filter,
       .metrics_for = kNoMetrics,
       .for_whole_files = true},
      [&](ScanTask&& task) {
        const DataFile& file = task.file;
        if (!spec.is_partitioned() || scope.partitions.contains({file.spec_id, file.partition})) {
          change.removed.push_back(file);
        } else if (file.spec_id != spec.id && may_overlap(table, file, spec, values)) {
          of_other_specs.push_back(std::move(task));
        }
      });
  if (of_other_specs.empty()) return;
  RowEditor editor(target, std::move(of_other_specs));
  delete_rows_in(editor, spec, scope);
  editor.finish(change);
}

}  // namespace bergy
