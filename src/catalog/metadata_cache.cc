#include "catalog/metadata_cache.h"

#include <algorithm>

#include "catalog/metadata_files.h"

namespace bergy {
namespace {

size_t weight_of(const TableMetadata& table) {
  // Also keeps the list short enough to search.
  constexpr size_t kLeastWeight = 500;
  size_t weight = kLeastWeight + table.snapshots.size();
  for (const Schema& schema : table.schemas) weight += schema.fields.size();
  return weight;
}

}  // namespace

TableMetadataPtr MetadataCache::find(std::string_view location) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(newest_first_, location, &Entry::location);
  if (entry == newest_first_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, entry);
  return entry->metadata;
}

void MetadataCache::insert(const std::string& location, TableMetadataPtr metadata) {
  if (!has_unique_name(location)) return;
  const size_t weight = weight_of(*metadata);
  const std::scoped_lock lock(mutex_);
  newest_first_.remove_if([&](const Entry& entry) { return entry.location == location; });
  size_t total = weight;
  newest_first_.remove_if([&](const Entry& entry) { return (total += entry.weight) > capacity_; });
  newest_first_.push_front({location, std::move(metadata), weight});
}

void MetadataCache::erase(std::string_view location) {
  const std::scoped_lock lock(mutex_);
  newest_first_.remove_if([&](const Entry& entry) { return entry.location == location; });
}

}  // namespace bergy
