#include "table/reachable_files.h"

#include <mutex>

#include "base/error.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_lookahead.h"
#include "manifest/manifest_reader.h"

namespace bergy {
namespace {

void tolerating(IfMissing if_missing, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound || if_missing == IfMissing::Fail) throw;
  }
}

}  // namespace

std::vector<ManifestFile> distinct_manifests(const TableContext& table,
                                             std::span<const SnapshotPtr> snapshots,
                                             IfMissing if_missing) {
  constexpr size_t kListsAtOnce = 64;
  std::vector<ManifestFile> manifests;
  std::unordered_set<std::string> seen;
  Lookahead lookahead(snapshots.size(),
                      [&](size_t i) { table.io->prefetch(snapshots[i]->manifest_list, 0); });
  for (size_t first = 0; first < snapshots.size(); first += kListsAtOnce) {
    std::vector<std::vector<ManifestFile>> lists(std::min(kListsAtOnce, snapshots.size() - first));
    parallel_for(table.runtime, lists.size(), [&](size_t i) {
      lookahead.reach(first + i);
      tolerating(if_missing, [&] { lists[i] = read_manifest_list(table, *snapshots[first + i]); });
    });
    for (auto& list : lists) {
      for (ManifestFile& manifest : list) {
        if (seen.insert(manifest.path).second) manifests.push_back(std::move(manifest));
      }
    }
  }
  return manifests;
}

std::unordered_set<std::string> live_files(const TableContext& table,
                                           std::span<const ManifestFile> manifests,
                                           IfMissing if_missing) {
  std::unordered_set<std::string> paths;
  std::mutex mutex;
  Lookahead lookahead = manifest_lookahead(table, manifests);
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    tolerating(if_missing, [&] {
      auto entries = read_manifest(table, manifests[i], {.metrics_for = kNoMetrics});
      const std::scoped_lock lock(mutex);
      for (ManifestEntry& entry : entries) paths.insert(std::move(entry.file.path));
    });
  });
  return paths;
}

std::vector<std::string> files_to_purge(const TableContext& table,
                                        const std::string& metadata_location) {
  const TableMetadata& metadata = *table.metadata;
  const auto manifests = distinct_manifests(table, metadata.snapshots, IfMissing::Skip);
  std::vector<std::string> files;
  if (boolean_property(metadata.properties, "gc.enabled", true)) {
    const auto content = live_files(table, manifests, IfMissing::Skip);
    files.assign(content.begin(), content.end());
  }
  for (const ManifestFile& manifest : manifests) files.push_back(manifest.path);
  for (const SnapshotPtr& snapshot : metadata.snapshots) {
    if (!snapshot->manifest_list.empty()) files.push_back(snapshot->manifest_list);
  }
  for (const auto& file : metadata.statistics) files.push_back(file.path);
  for (const auto& file : metadata.partition_statistics) files.push_back(file.path);
  for (const auto& entry : metadata.metadata_log) files.push_back(entry.file);
  files.push_back(metadata_location);
  return files;
}

}  // namespace bergy
