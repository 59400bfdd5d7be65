#include "table/copy_on_write.h"

#include "data/scan_reader.h"
#include "format/metadata_columns.h"
#include "plan/scan_plan.h"

namespace bergy {
namespace {

bool has_matching_row(const TableContext& table, const ScanTask& task, const Filter& filter) {
  const BatchReader rows = read_tasks(table, {.filter = filter, .limit = 1}, {task});
  while (const Batch batch = next_batch(*rows)) {
    if (batch->num_rows() > 0) return true;
  }
  return false;
}

}  // namespace

Schema rewrite_projection(const TableMetadata& table) {
  Schema projection = table.schema();
  for (const std::string_view name : {"_row_id", "_last_updated_sequence_number"}) {
    if (auto column = find_metadata_column(table, name)) projection.fields.push_back(*column);
  }
  return projection;
}

void remove_matching_rows(const TableContext& table, WrittenFiles& written,
                          const SnapshotPtr& snapshot, const Filter& filter,
                          SnapshotChange& change) {
  std::vector<ScanTask> partial;
  plan_scan(table, {.snapshot = snapshot, .filter = filter, .metrics_for = field_ids_of(filter)},
            [&](ScanTask&& task) {
              if (task.all_rows_match) {
                change.removed.push_back(std::move(task.file));
              } else if (has_matching_row(table, task, filter)) {
                change.removed.push_back(task.file);
                partial.push_back(std::move(task));
              }
            });
  if (partial.empty()) return;

  const BatchReader survivors = read_tasks(
      table, {.projection = rewrite_projection(*table.metadata), .filter = negate(filter)},
      std::move(partial));
  const bool has_lineage = table.metadata->format_version >= 3;
  std::ranges::move(write_rows(table, written, *survivors, {.keep_row_lineage = has_lineage}),
                    std::back_inserter(change.added));
}

}  // namespace bergy
