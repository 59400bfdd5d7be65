#include "table/rows/each_file.h"

#include <atomic>

#include "data/arrow_types.h"
#include "format/metadata_columns.h"
#include "table/rows/spool.h"

namespace bergy {
namespace {

constexpr int64_t kLeastBytesPerLane = 128 << 20;

using Group = std::vector<size_t>;

// Files with equality deletes are read in one scan for each lane, which loads the keys once.
std::vector<Group> group_tasks(std::span<const ScanTask> tasks, size_t lanes) {
  std::vector<Group> groups(lanes);
  size_t next_lane = 0;
  for (size_t i = 0; i < tasks.size(); ++i) {
    Group& group =
        has_equality_deletes(tasks[i]) ? groups[next_lane++ % lanes] : groups.emplace_back();
    group.push_back(i);
  }
  std::erase(groups, Group{});
  return groups;
}

void read_group(const TableContext& table, ReadRequest request, std::span<const ScanTask> tasks,
                const Group& group, const FileWork& work) {
  std::vector<ScanTask> members;
  for (const size_t i : group) members.push_back(tasks[i]);
  if (group.size() == 1) {
    return work(group[0], *read_tasks(table, std::move(request), std::move(members)), table);
  }

  const auto schema = to_arrow(request.projection);
  const int path = schema->num_fields();
  request.projection.fields.push_back(*find_metadata_column(*table.metadata, "_file"));
  const BatchReader all = read_tasks(table, std::move(request), std::move(members));
  Batch ahead = next_batch(*all);
  for (const size_t i : group) {
    const BatchReader rows = make_reader(schema, [&]() -> Batch {
      while (ahead && ahead->num_rows() == 0) ahead = next_batch(*all);
      if (!ahead) return nullptr;
      const auto& paths = static_cast<const arrow::StringArray&>(*ahead->column(path));
      if (paths.GetView(0) != tasks[i].file.path) return nullptr;
      return value_or_throw(std::exchange(ahead, next_batch(*all))->RemoveColumn(path));
    });
    work(i, *rows, table);
    while (next_batch(*rows)) {
    }
  }
}

}  // namespace

void for_each_file(const TableContext& table, const ReadRequest& request,
                   std::span<const ScanTask> tasks, const FileWork& work) {
  if (tasks.empty()) return;
  const Runtime& runtime = table.runtime;
  const int64_t lanes =
      std::min({std::max<int64_t>(1, runtime.memory_bytes / kLeastBytesPerLane),
                int64_t{runtime.executor->concurrency()}, int64_t{std::ssize(tasks)}});
  const TableContext lane{table.metadata, table.io, share_of(runtime, 2 * lanes)};
  const std::vector<Group> groups = group_tasks(tasks, lanes);
  std::atomic<size_t> next = 0;
  parallel_for(runtime, lanes, [&](size_t) {
    try {
      for (size_t i = next++; i < groups.size(); i = next++) {
        read_group(lane, request, tasks, groups[i], work);
      }
    } catch (...) {
      next = groups.size();
      throw;
    }
  });
}

Schema with_positions(const TableMetadata& table, Schema schema) {
  schema.fields.push_back(*find_metadata_column(table, "_pos"));
  return schema;
}

std::span<const int64_t> positions_of(const arrow::RecordBatch& batch) {
  return {batch.column_data().back()->GetValues<int64_t>(1), static_cast<size_t>(batch.num_rows())};
}

std::vector<PositionSet> live_positions(const TableContext& table,
                                        std::span<const ScanTask> tasks) {
  std::vector<PositionSet> live(tasks.size());
  for_each_file(table, {.projection = with_positions(*table.metadata)}, tasks,
                [&](size_t task, arrow::RecordBatchReader& rows, const TableContext&) {
                  while (const Batch batch = next_batch(rows)) {
                    const std::span<const int64_t> positions = positions_of(*batch);
                    live[task].addMany(positions.size(),
                                       reinterpret_cast<const uint64_t*>(positions.data()));
                  }
                  live[task].runOptimize();
                });
  return live;
}

bool has_equality_deletes(const ScanTask& task) {
  return std::ranges::any_of(
      task.deletes, [](const auto& file) { return file->content == FileContent::EqualityDeletes; });
}

}  // namespace bergy
