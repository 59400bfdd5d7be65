#include "table/rows/snapshot_diff.h"

#include "commit/conflicts.h"
#include "data/write/batches.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"
#include "table/rows/each_file.h"

namespace bergy {
namespace {

std::vector<ScanTask> all_files(const TableContext& table, const SnapshotPtr& snapshot) {
  return plan_scan(table, {.snapshot = snapshot, .metrics_for = kNoMetrics});
}

bool same_deletes(const ScanTask& a, const ScanTask& b) {
  const auto identities = [](const ScanTask& task) {
    std::set<std::pair<std::string_view, std::optional<int64_t>>> files;
    for (const auto& file : task.deletes) files.emplace(file->path, file->content_offset);
    return files;
  };
  return identities(a) == identities(b);
}

}  // namespace

std::vector<ScanTask> appended_files(const TableContext& table, const Snapshot& append) {
  std::vector<ScanTask> tasks;
  for (ManifestEntry& entry : changes_of(table, append)) {
    if (entry.status != EntryStatus::Added || entry.file.content != FileContent::Data) continue;
    tasks.push_back({std::move(entry.file), entry.sequence_number.value_or(0)});
  }
  return tasks;
}

SnapshotDiff::SnapshotDiff(TableContext table, const SnapshotPtr& before, const SnapshotPtr& after)
    : table_(std::move(table)) {
  std::multimap<std::string, ScanTask> earlier;
  for (ScanTask& task : all_files(table_, before)) {
    std::string path = task.file.path;
    earlier.emplace(std::move(path), std::move(task));
  }
  std::vector<ScanTask> were;
  std::vector<ScanTask> are;
  for (ScanTask& task : all_files(table_, after)) {
    auto old = earlier.extract(task.file.path);
    if (old.empty()) {
      new_.whole_files.push_back(std::move(task));
    } else if (!same_deletes(old.mapped(), task)) {
      were.push_back(std::move(old.mapped()));
      are.push_back(std::move(task));
    }
  }
  for (auto& [path, task] : earlier) gone_.whole_files.push_back(std::move(task));

  const std::vector<PositionSet> were_live = live_positions(table_, were);
  const std::vector<PositionSet> are_live = live_positions(table_, are);
  for (size_t i = 0; i < are.size(); ++i) {
    gone_.add(were[i], were_live[i] - are_live[i]);
    new_.add(are[i], are_live[i] - were_live[i]);
  }
}

void SnapshotDiff::Side::add(const ScanTask& task, PositionSet own) {
  if (own.isEmpty()) return;
  shared_files.push_back({task.file, task.sequence_number});
  positions.push_back(std::move(own));
}

void SnapshotDiff::read(const Side& side, const Schema& columns, const Consumer& consume) const {
  const BatchReader whole = read_tasks(table_, {.projection = columns}, side.whole_files);
  while (const Batch batch = next_batch(*whole)) consume(batch);

  // With no deletes applied, a row's position is its number.
  for (size_t i = 0; i < side.shared_files.size(); ++i) {
    const BatchReader rows = read_tasks(table_, {.projection = columns}, {side.shared_files[i]});
    auto wanted = side.positions[i].begin();
    const auto end = side.positions[i].end();
    uint64_t first = 0;
    for (Batch batch; wanted != end && (batch = next_batch(*rows)); first += batch->num_rows()) {
      std::vector<uint32_t> picked;
      for (; wanted != end && *wanted < first + batch->num_rows(); ++wanted) {
        picked.push_back(static_cast<uint32_t>(*wanted - first));
      }
      if (!picked.empty()) consume(take_rows(table_.runtime, batch, picked));
    }
  }
}

}  // namespace bergy
