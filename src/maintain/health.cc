#include "maintain/health.h"

#include "maintain/clean/reach.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_lookahead.h"
#include "manifest/manifest_reader.h"

namespace bergy {

void measure_files(const TableContext& table, const Snapshot& snapshot, TableHealth& health,
                   const std::function<void(const DataFile&)>& visit) {
  const int64_t small = small_file_bytes(target_file_bytes(*table.metadata));
  const std::vector<ManifestFile> manifests = read_manifest_list(table, snapshot);
  for (const ManifestFile& manifest : manifests) health.manifests += {1, manifest.length};
  std::mutex mutex;
  Lookahead lookahead = manifest_lookahead(table, manifests);
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    const auto entries = read_manifest(table, manifests[i], {.metrics_for = kNoMetrics});
    const std::scoped_lock lock(mutex);
    for (const ManifestEntry& entry : entries) {
      const DataFile& file = entry.file;
      if (file.content != FileContent::Data) {
        health.deletes += tally_of(file);
        (file.content == FileContent::PositionDeletes ? health.position_deletes
                                                      : health.equality_deletes) +=
            file.record_count;
        continue;
      }
      health.data += tally_of(file);
      health.records += file.record_count;
      health.small_files += file.size_bytes < small ? 1 : 0;
      health.old_spec_files += file.spec_id != table.metadata->default_spec_id ? 1 : 0;
      if (visit) visit(file);
    }
  });
}

FileTally measure_history(const TableContext& table) {
  std::unordered_set<int64_t> head_ids;
  for (const auto& [name, ref] : table.metadata->refs) head_ids.insert(ref.snapshot_id);
  std::vector<SnapshotPtr> heads;
  std::vector<SnapshotPtr> others;
  for (const SnapshotPtr& snapshot : table.metadata->snapshots) {
    (head_ids.contains(snapshot->id) ? heads : others).push_back(snapshot);
  }
  FileTally tally;
  for (const TableFile& file : files_only_in(table, others, table, heads)) {
    if (file.role != FileRole::ManifestList) tally += {1, file.size_bytes};
  }
  return tally;
}

TableHealth measure_health(MaintainedTable& table) {
  table.report({.stage = "reading manifests"});
  TableHealth health;
  table.read_consistently([&] {
    const TableContext context = table.context();
    health = {.snapshots = std::ssize(context.metadata->snapshots),
              .history = measure_history(context)};
    if (const SnapshotPtr head = context.metadata->head()) measure_files(context, *head, health);
  });
  return health;
}

}  // namespace bergy
