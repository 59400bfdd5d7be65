#include "plan/bounds_cache.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"

namespace bergy {
namespace {

constexpr size_t kProcessCapacity = size_t{64} << 20U;
// Each column is looked up in every entry, which a wide filter would otherwise cut short.
constexpr size_t kMostColumns = 8;

// Not by the `FileIO`, which may be made anew for each load. A table's location is in it because a
// server lets each table read only its own files.
std::string key_of(const TableContext& table, const ManifestFile& manifest,
                   const Filter::Test& column) {
  return format_text("{} {} {} {} {} {}\n{}\n{}", column.field_id, to_string(column.type),
                     manifest.spec_id, manifest.added_snapshot_id, manifest.length,
                     table.metadata->uuid, table.metadata->location, manifest.path);
}

void gather_columns(const Filter& filter, std::vector<ColumnBounds>& columns) {
  const auto gather_all = [&](const std::vector<Filter>& operands) {
    for (const Filter& operand : operands) gather_columns(operand, columns);
  };
  const auto gather_one = [&](const Filter::Test& test) {
    const auto id_of = [](const ColumnBounds& known) { return known.column().field_id; };
    if (std::ranges::contains(columns, test.field_id, id_of)) return;
    columns.emplace_back(test.field_id, test.type);
  };
  std::visit(
      Overloaded{[](bool) {}, gather_one, [&](const Filter::And& all) { gather_all(all.operands); },
                 [&](const Filter::Or& any) { gather_all(any.operands); }},
      filter.node);
}

bool none_match(const Filter& filter, const auto& items) {
  size_t index = 0;
  const BoundsOf bounds_of = [&](const Filter::Test& test) {
    const auto id_of = [](const auto& item) { return item->bounds.column().field_id; };
    return (*std::ranges::find(items, test.field_id, id_of))->bounds[index];
  };
  for (; index < items.front()->bounds.size(); ++index) {
    if (might_match(filter, bounds_of)) return false;
  }
  return true;
}

}  // namespace

size_t BoundsCache::Shelf::weight_of(const Item& item) {
  constexpr size_t kBookkeeping = 256;
  return kBookkeeping + item.key.capacity() + item.bounds.memory_bytes();
}

void BoundsCache::Shelf::drop(std::list<ItemPtr>::iterator place) {
  bytes_ -= weight_of(**place);
  places_.erase((*place)->key);
  newest_first_.erase(place);
}

void BoundsCache::Shelf::put(ItemPtr item) {
  const std::scoped_lock lock(mutex_);
  if (const auto old = places_.find(item->key); old != places_.end()) drop(old->second);
  bytes_ += weight_of(*item);
  newest_first_.push_front(std::move(item));
  places_.emplace(newest_first_.front()->key, newest_first_.begin());
  while (bytes_ > capacity_bytes_) drop(std::prev(newest_first_.end()));
}

std::vector<BoundsCache::ItemPtr> BoundsCache::Shelf::find(const TableContext& table,
                                                           const ManifestFile& manifest,
                                                           std::span<const ColumnBounds> columns) {
  std::vector<ItemPtr> items;
  for (const ColumnBounds& column : columns) {
    const std::string key = key_of(table, manifest, column.column());
    const std::scoped_lock lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return {};
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    items.push_back(*found->second);
    if (items.back()->entries != items.front()->entries) return {};
  }
  return items;
}

BoundsCache::BoundsCache(size_t capacity_bytes)
    : envelopes_(capacity_bytes / 4), files_(capacity_bytes - (capacity_bytes / 4)) {}

BoundsCache& BoundsCache::of_process() {
  // Never destroyed, since other threads may still plan while the process exits.
  static BoundsCache& cache = *std::make_unique<BoundsCache>(kProcessCapacity).release();
  return cache;
}

std::vector<ColumnBounds> BoundsCache::columns_of(const Filter& filter) {
  std::vector<ColumnBounds> columns;
  if (field_ids_of(filter).size() <= kMostColumns) gather_columns(filter, columns);
  return columns;
}

void BoundsCache::remember(const TableContext& table, const ManifestFile& manifest,
                           std::vector<ColumnBounds> columns) {
  for (ColumnBounds& column : columns) {
    const std::string key = key_of(table, manifest, column.column());
    const auto entries = static_cast<int64_t>(column.size());
    column.shrink_to_fit();
    envelopes_.put(std::make_shared<const Item>(key, column.envelope(), entries));
    files_.put(std::make_shared<const Item>(key, std::move(column), entries));
  }
}

std::optional<int64_t> BoundsCache::count_if_none_match(const TableContext& table,
                                                        const ManifestFile& manifest,
                                                        const Filter& filter,
                                                        std::span<const ColumnBounds> columns) {
  for (Shelf* shelf : {&envelopes_, &files_}) {
    const std::vector<ItemPtr> items = shelf->find(table, manifest, columns);
    if (!items.empty() && none_match(filter, items)) return items.front()->entries;
  }
  return std::nullopt;
}

}  // namespace bergy
