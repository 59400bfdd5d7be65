#include "plan/appended_files.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"

namespace bergy {

std::vector<ScanTask> plan_appended_files(const TableContext& table, int64_t start_id,
                                          const PlanRequest& request) {
  if (request.snapshot->id == start_id) return {};
  std::vector<SnapshotPtr> line = table.metadata->ancestors(request.snapshot);
  const auto first = std::ranges::find(line, std::optional(start_id), &Snapshot::parent_id);
  if (first == line.end()) {
    fail(ErrorKind::InvalidArgument, "snapshot {} is not an ancestor of snapshot {}", start_id,
         request.snapshot->id);
  }
  line.erase(first + 1, line.end());

  const EntrySelection selection{.filter = request.filter, .metrics_for = request.metrics_for};
  std::vector<ScanTask> tasks;
  for (const SnapshotPtr& snapshot : std::views::reverse(line)) {
    if (snapshot->operation != Operation::Append) continue;
    for (const ManifestFile& manifest : read_manifest_list(table, *snapshot)) {
      if (manifest.added_snapshot_id != snapshot->id || manifest.content != ManifestContent::Data ||
          !might_hold(*table.metadata, manifest, selection)) {
        continue;
      }
      read_manifest(table, manifest, selection, [&](ManifestEntry&& entry) {
        if (entry.status != EntryStatus::Added || entry.snapshot_id != snapshot->id) return;
        tasks.push_back(
            {.file = std::move(entry.file), .sequence_number = entry.sequence_number.value_or(0)});
      });
    }
  }
  return tasks;
}

}  // namespace bergy
