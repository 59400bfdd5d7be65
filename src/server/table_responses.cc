#include "server/table_responses.h"

#include <unordered_set>

#include "base/text.h"
#include "catalog/metadata_files.h"
#include "format/json_writer.h"
#include "format/metadata_json.h"

namespace bergy::server {
namespace {

std::string metadata_json(const TableMetadata& table, Snapshots snapshots) {
  if (snapshots == Snapshots::All) return to_json(table);
  std::unordered_set<int64_t> named;
  for (const auto& [name, ref] : table.refs) named.insert(ref.snapshot_id);
  TableMetadata trimmed = table;
  std::erase_if(trimmed.snapshots,
                [&](const SnapshotPtr& one) { return !named.contains(one->id); });
  return to_json(trimmed);
}

std::string response_json(const LoadedTable& table, Snapshots snapshots) {
  constexpr size_t kRoomForNames = 64;
  const std::string metadata = metadata_json(*table.metadata, snapshots);
  JsonWriter out(metadata.size() + table.metadata_location.size() + kRoomForNames);
  out.object([&] {
    // A staged table has none.
    if (!table.metadata_location.empty()) out.member("metadata-location", table.metadata_location);
    out.key("metadata").raw(metadata);
  });
  return out.finish();
}

std::string with_members(std::string_view object, const UnknownFields& members) {
  JsonWriter out;
  out.object([&] { out.members(members); });
  object.remove_suffix(1);
  return std::string(object).append(",").append(out.finish(), 1);
}

}  // namespace

Response TableResponse::to_response(bool may_gzip, const UnknownFields& added) {
  Response response{.body = json_, .headers = {{"ETag", etag_}}};
  if (!added.empty()) {
    response.body = std::make_shared<const std::string>(with_members(*json_, added));
    response.headers.emplace_back("Cache-Control", "no-store");
  } else if (may_gzip) {
    std::call_once(packed_, [&] { gzipped_ = gzip_if_worthwhile(*json_); });
    response.is_gzipped = gzipped_ != nullptr;
    if (gzipped_) response.body = gzipped_;
  }
  return response;
}

std::shared_ptr<TableResponse> TableResponses::of(const LoadedTable& table, Snapshots snapshots) {
  const std::string key = table.metadata->location + (snapshots == Snapshots::All ? "+" : "-");
  const std::shared_ptr<TableResponse> response = find_or_add(key, table);
  std::call_once(response->written_, [&] {
    response->json_ = std::make_shared<const std::string>(response_json(table, snapshots));
    response->etag_ = format_text("W/\"{:x}-{:x}{}\"", std::hash<std::string>()(*response->json_),
                                  response->json_->size(), snapshots == Snapshots::All ? "" : "-r");
    weigh(key, *response);
  });
  return response;
}

std::shared_ptr<TableResponse> TableResponses::find_or_add(const std::string& key,
                                                           const LoadedTable& table) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = by_key_.find(key); known != by_key_.end()) {
    const auto entry = known->second;
    if (entry->metadata_location == table.metadata_location &&
        (entry->metadata.lock() == table.metadata || has_unique_name(table.metadata_location))) {
      ++metrics_.cache_hits;
      newest_first_.splice(newest_first_.begin(), newest_first_, entry);
      return entry->response;
    }
    erase(entry);
  }
  ++metrics_.cache_misses;
  newest_first_.push_front(
      {key, table.metadata_location, table.metadata, std::make_shared<TableResponse>()});
  by_key_.emplace(newest_first_.front().key, newest_first_.begin());
  return newest_first_.front().response;
}

void TableResponses::weigh(const std::string& key, const TableResponse& response) {
  constexpr int64_t kBytesPerEntry = 1024;
  const std::scoped_lock lock(mutex_);
  const auto known = by_key_.find(key);
  if (known == by_key_.end() || known->second->response.get() != &response) return;
  // With room for the gzipped form.
  known->second->bytes = kBytesPerEntry + (std::ssize(*response.json_) * 5 / 4);
  metrics_.cache_bytes += known->second->bytes;
  while (metrics_.cache_bytes > capacity_bytes_) erase(std::prev(newest_first_.end()));
}

void TableResponses::erase(std::list<Entry>::iterator entry) {
  metrics_.cache_bytes -= entry->bytes;
  by_key_.erase(entry->key);
  newest_first_.erase(entry);
}

}  // namespace bergy::server
