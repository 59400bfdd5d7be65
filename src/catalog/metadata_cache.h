#pragma once

#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

#include "format/table_metadata.h"

namespace bergy {

// The most recently used table metadata, by the location of its file. It cannot go stale: it takes
// only files whose names are never used again. Safe to call from any thread.
class MetadataCache {
 public:
  // `capacity` counts snapshots and columns. The latest entry stays whatever its size.
  explicit MetadataCache(size_t capacity = 200'000) : capacity_(capacity) {}

  // Null when there is none.
  TableMetadataPtr find(std::string_view location);
  void insert(const std::string& location, TableMetadataPtr metadata);
  void erase(std::string_view location);

 private:
  struct Entry {
    std::string location;
    TableMetadataPtr metadata;
    size_t weight = 0;
  };

  size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> newest_first_;
};

}  // namespace bergy
