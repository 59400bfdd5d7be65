#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "catalog/catalog_backend.h"
#include "server/http/message.h"
#include "server/metrics.h"

namespace bergy::server {

enum class Snapshots : uint8_t { All, Refs };

// One version of a table as the protocol sends it. Each form is made once, when first asked for.
// Safe to use from any thread.
class TableResponse {
 public:
  // `added` members go after the location and the metadata.
  Response to_response(bool may_gzip, const UnknownFields& added = {});
  const std::string& etag() const { return etag_; }

 private:
  friend class TableResponses;

  std::once_flag written_;
  std::shared_ptr<const std::string> json_;
  std::string etag_;
  std::once_flag packed_;
  std::shared_ptr<const std::string> gzipped_;
};

// The latest response for each of the tables that were used last. It cannot be stale: it is asked
// with the version that the catalog has just given, and answers for that version only.
class TableResponses {
 public:
  TableResponses(int64_t capacity_bytes, Metrics& metrics)
      : capacity_bytes_(capacity_bytes), metrics_(metrics) {}

  std::shared_ptr<TableResponse> of(const LoadedTable& table, Snapshots snapshots);

 private:
  struct Entry {
    std::string key;
    std::string metadata_location;
    // Where a file's name can be used again, only this tells versions apart.
    std::weak_ptr<const TableMetadata> metadata;
    std::shared_ptr<TableResponse> response;
    int64_t bytes = 0;
  };

  std::shared_ptr<TableResponse> find_or_add(const std::string& key, const LoadedTable& table);
  void weigh(const std::string& key, const TableResponse& response);
  void erase(std::list<Entry>::iterator entry);

  int64_t capacity_bytes_;
  Metrics& metrics_;
  std::mutex mutex_;
  std::list<Entry> newest_first_;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace bergy::server
