#include "maintain/clean/reach.h"

#include "maintain/maintained_table.h"
#include "manifest/manifest_lookahead.h"
#include "manifest/manifest_reader.h"
#include "table/reachable_files.h"

namespace bergy {
namespace {

std::vector<TableFile> statistics_of(const TableMetadata& table,
                                     std::span<const SnapshotPtr> snapshots) {
  std::unordered_set<int64_t> ids;
  for (const SnapshotPtr& snapshot : snapshots) ids.insert(snapshot->id);
  std::vector<TableFile> files;
  const auto add = [&](const auto& file) {
    if (ids.contains(file.snapshot_id))
      files.push_back({FileRole::Statistics, file.path, file.size_bytes});
  };
  std::ranges::for_each(table.statistics, add);
  std::ranges::for_each(table.partition_statistics, add);
  return files;
}

}  // namespace

void Reach::add(std::string_view location) {
  Address address = addresses_.of_file(location);
  const size_t hash = std::hash<std::string>()(address.path);
  const Origin origin{std::move(address.scheme), std::move(address.authority)};
  const std::scoped_lock lock(mutex_);
  const auto place = static_cast<size_t>(std::ranges::find(origins_, origin) - origins_.begin());
  if (place == origins_.size()) origins_.push_back(origin);
  const auto [first, last] = origins_by_path_.equal_range(hash);
  if (std::none_of(first, last, [&](const auto& known) { return known.second == place; })) {
    origins_by_path_.emplace(hash, place);
  }
}

void Reach::add(const TableContext& table, std::span<const SnapshotPtr> snapshots) {
  std::vector<SnapshotPtr> unread;
  for (const SnapshotPtr& snapshot : snapshots) {
    if (!read_.contains(snapshot->manifest_list)) unread.push_back(snapshot);
  }
  std::vector<ManifestFile> manifests = distinct_manifests(table, unread);
  std::erase_if(manifests, [&](const ManifestFile& file) { return read_.contains(file.path); });
  Lookahead lookahead = manifest_lookahead(table, manifests);
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    add(manifests[i].path);
    read_manifest(table, manifests[i], {.metrics_for = kNoMetrics},
                  [&](ManifestEntry&& entry) { add(entry.file.path); });
  });
  for (ManifestFile& manifest : manifests) read_.insert(std::move(manifest.path));
  for (const SnapshotPtr& snapshot : unread) {
    if (snapshot->manifest_list.empty()) continue;
    add(snapshot->manifest_list);
    read_.insert(snapshot->manifest_list);
  }
  for (const TableFile& file : statistics_of(*table.metadata, snapshots)) add(file.location);
}

std::vector<Reach::Origin> Reach::origins_of(const Address& address) const {
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = origins_by_path_.equal_range(std::hash<std::string>()(address.path));
  std::vector<Origin> origins;
  for (auto known = first; known != last; ++known) origins.push_back(origins_[known->second]);
  return origins;
}

bool Reach::has_path(std::string_view location) {
  return !origins_of(addresses_.of_file(location)).empty();
}

FileRole role_of(FileContent content) {
  switch (content) {
    case FileContent::Data: return FileRole::Data;
    case FileContent::PositionDeletes: return FileRole::PositionDeletes;
    case FileContent::EqualityDeletes: return FileRole::EqualityDeletes;
  }
  std::unreachable();
}

std::vector<TableFile> files_only_in(const TableContext& before,
                                     std::span<const SnapshotPtr> dropped,
                                     const TableContext& after, std::span<const SnapshotPtr> kept) {
  if (dropped.empty()) return {};
  // Files join it as they are found, so that none is found twice.
  Reach known;
  known.add(after, kept);
  std::vector<TableFile> files;
  std::mutex mutex;
  const auto add_if_new = [&](TableFile file) {
    if (known.has_path(file.location)) return;
    const std::scoped_lock lock(mutex);
    if (known.has_path(file.location)) return;
    known.add(file.location);
    files.push_back(std::move(file));
  };

  std::vector<ManifestFile> manifests = distinct_manifests(before, dropped, IfMissing::Skip);
  std::erase_if(manifests, [&](const ManifestFile& file) { return known.has_path(file.path); });
  Lookahead lookahead = manifest_lookahead(before, manifests);
  parallel_for(before.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    try {
      read_manifest(before, manifests[i], {.metrics_for = kNoMetrics}, [&](ManifestEntry&& entry) {
        DataFile& file = entry.file;
        add_if_new({role_of(file.content), std::move(file.path), file.size_bytes});
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
    }
  });
  for (const ManifestFile& file : manifests)
    add_if_new({FileRole::Manifest, file.path, file.length});
  for (const SnapshotPtr& snapshot : dropped) {
    if (!snapshot->manifest_list.empty())
      add_if_new({FileRole::ManifestList, snapshot->manifest_list});
  }
  for (TableFile& file : statistics_of(*before.metadata, dropped)) add_if_new(std::move(file));
  return files;
}

}  // namespace bergy
