#include "table/rows/position_deletes.h"

#include "data/delete_writer.h"
#include "data/file_reader.h"
#include "format/metadata_columns.h"
#include "table/rows/each_file.h"

namespace bergy {
namespace {

// How many rows of `file` are among `positions`, which another writer may have put beyond its end.
int64_t count_within(const PositionSet& positions, const DataFile& file) {
  return file.record_count > 0 ? static_cast<int64_t>(positions.rank(file.record_count - 1)) : 0;
}

bool may_empty(const ScanTask& task, const PositionSet& positions) {
  auto deleted = static_cast<int64_t>(positions.cardinality());
  for (const auto& file : task.deletes) {
    if (file->content == FileContent::PositionDeletes) deleted += file->record_count;
  }
  return deleted >= task.file.record_count;
}

bool applies_only_to(const DataFile& deletes, const std::string& path) {
  if (deletes.content != FileContent::PositionDeletes) return false;
  const ColumnMetrics* paths = deletes.find_metrics(reserved::kDeleteFilePath);
  return deletes.referenced_data_file == path ||
         (paths != nullptr && paths->lower_bound == path && paths->upper_bound == path);
}

}  // namespace

std::vector<PositionSet> deleted_positions(const TableContext& table,
                                           const std::vector<const ScanTask*>& tasks,
                                           const std::function<void(int64_t)>& on_read) {
  std::unordered_map<const DataFile*, std::vector<size_t>> tasks_of;
  std::vector<const DataFile*> files;
  for (size_t i = 0; i < tasks.size(); ++i) {
    for (const auto& file : tasks[i]->deletes) {
      if (file->content != FileContent::PositionDeletes) continue;
      if (!tasks_of.contains(file.get())) files.push_back(file.get());
      tasks_of[file.get()].push_back(i);
    }
  }
  std::vector<PositionSet> positions(tasks.size());
  std::mutex mutex;
  parallel_for(table.runtime, files.size(), [&](size_t file) {
    const PositionDeletes deletes = read_position_deletes(table, *files[file]);
    const std::scoped_lock lock(mutex);
    if (on_read) on_read(std::ssize(files));
    for (const size_t i : tasks_of.at(files[file])) {
      const auto found = deletes.find(tasks[i]->file.path);
      if (found != deletes.end()) positions[i] |= found->second;
    }
  });
  return positions;
}

void delete_positions(const TableContext& table, WrittenFiles& written,
                      std::span<const ScanTask> tasks, std::vector<PositionSet> positions,
                      SnapshotChange& change) {
  const bool as_vectors = table.metadata->format_version >= 3;
  std::vector<const ScanTask*> needing_earlier;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (positions[i].isEmpty()) continue;
    if (as_vectors || may_empty(tasks[i], positions[i])) needing_earlier.push_back(&tasks[i]);
  }
  std::vector<PositionSet> all = deleted_positions(table, needing_earlier);
  for (size_t i = 0; i < all.size(); ++i) {
    const ScanTask& task = *needing_earlier[i];
    PositionSet& own = positions[&task - tasks.data()];
    all[i] |= own;
    if (count_within(all[i], task.file) == task.file.record_count) {
      change.removed.push_back(task.file);
      own.clear();
    } else if (as_vectors) {
      own = std::move(all[i]);
      for (const auto& earlier : task.deletes) {
        if (applies_only_to(*earlier, task.file.path)) change.removed.push_back(*earlier);
      }
    }
  }

  std::vector<FileDeletes> deletes;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (positions[i].isEmpty()) continue;
    const DataFile& file = change.targets.emplace_back(tasks[i].file);
    deletes.push_back({file.path, file.spec_id, file.partition, std::move(positions[i])});
  }
  if (deletes.empty()) return;
  for (DataFile& file : write_position_deletes(table, deletes)) {
    written.add(file.path);
    change.added.push_back(std::move(file));
  }
}

int64_t count_live_rows(const TableContext& table, std::span<const ScanTask> tasks) {
  std::vector<const ScanTask*> by_position;
  std::vector<ScanTask> by_key;
  for (const ScanTask& task : tasks) {
    has_equality_deletes(task) ? by_key.push_back(task) : by_position.push_back(&task);
  }
  int64_t rows = 0;
  const std::vector<PositionSet> deleted = deleted_positions(table, by_position);
  for (size_t i = 0; i < deleted.size(); ++i) {
    rows += by_position[i]->file.record_count - count_within(deleted[i], by_position[i]->file);
  }
  const BatchReader rest = read_tasks(table, {}, std::move(by_key));
  while (const Batch batch = next_batch(*rest)) rows += batch->num_rows();
  return rows;
}

}  // namespace bergy
