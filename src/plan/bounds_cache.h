#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "manifest/column_bounds.h"

namespace bergy {

// The decoded bounds of the columns that filters have tested, for the data manifests last read.
// With them a later filter on those columns passes over a manifest without opening it. Manifests
// never change, so nothing goes stale. Safe to call from any thread.
class BoundsCache {
 public:
  explicit BoundsCache(size_t capacity_bytes);
  static BoundsCache& of_process();

  // An empty list for each column of `filter`. None if that filter is not worth remembering.
  static std::vector<ColumnBounds> columns_of(const Filter& filter);

  // `columns` have every live entry of the manifest.
  void remember(const TableContext& table, const ManifestFile& manifest,
                std::vector<ColumnBounds> columns);
  // The number of live entries, if it is known that `filter`, which has `columns`, passes none.
  std::optional<int64_t> count_if_none_match(const TableContext& table,
                                             const ManifestFile& manifest, const Filter& filter,
                                             std::span<const ColumnBounds> columns);

 private:
  struct Item {
    std::string key;
    ColumnBounds bounds;
    int64_t entries = 0;
  };
  using ItemPtr = std::shared_ptr<const Item>;

  // Gives up what was used longest ago.
  class Shelf {
   public:
    explicit Shelf(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}
    void put(ItemPtr item);
    // One for each column, or none.
    std::vector<ItemPtr> find(const TableContext& table, const ManifestFile& manifest,
                              std::span<const ColumnBounds> columns);

   private:
    static size_t weight_of(const Item& item);
    void drop(std::list<ItemPtr>::iterator place);

    size_t capacity_bytes_;
    std::mutex mutex_;
    size_t bytes_ = 0;
    std::list<ItemPtr> newest_first_;
    std::unordered_map<std::string_view, std::list<ItemPtr>::iterator> places_;
  };

  // Envelopes are tiny, so they stay when a table has too many files for the other shelf.
  Shelf envelopes_;
  Shelf files_;
};

}  // namespace bergy
