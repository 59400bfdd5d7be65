#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "catalog/rest/channel.h"
#include "format/table_metadata.h"
#include "io/storage_access.h"

namespace bergy::rest {

// Storage properties by the prefix of the locations that they are for.
using StorageCredentials = std::map<std::string, Properties>;
StorageCredentials read_storage_credentials(const Json& reply);

// What a catalog hands out with a table.
struct Grant {
  Properties config;
  StorageCredentials credentials;
  Properties signing_properties;
  HttpHeaders signing_headers;
};

// The reply to a load, a create or a commit.
struct TableReply {
  TableMetadataPtr metadata;
  std::string metadata_location;  // Empty for a staged table.
  Grant grant;
};
TableReply read_table_reply(const Call& call, const HttpResponse& response);

// One table's settings and its way to storage. Vended credentials are renewed shortly before they
// expire, and when the store refuses them. Safe to call from any thread.
class TableAccess : public std::enable_shared_from_this<TableAccess> {
 public:
  // `load` is a call that gives a fresh grant. Without `grant`, it is made on first need.
  TableAccess(std::shared_ptr<const Channel> channel, Identifier table, Call load,
              std::optional<Grant> grant);

  const Channel& channel() const { return *channel_; }
  const Identifier& table() const { return table_; }
  std::shared_ptr<FileIO> make_io();

  // From the table's config, else the catalog's.
  std::string setting(std::string_view key);
  // About this table, under its own token if it is known to have one.
  Call call(std::string_view endpoint, std::string body = "");
  // Credentials that came with a scan's plan.
  void add(const StorageCredentials& credentials);

 private:
  SharedProperties properties_for(const std::string& location, const SharedProperties& refused);
  void sign(HttpRequest& request, const std::string& region, const std::string& location);

  // These need `mutex_`.
  const Grant& grant();
  void take(Grant grant);
  void renew();
  SharedProperties layer_for(const std::string& location) const;

  std::shared_ptr<const Channel> channel_;
  Identifier table_;
  Call load_;

  std::mutex mutex_;
  std::optional<Grant> grant_;
  // By prefix: the config, with that prefix's credentials over it.
  std::map<std::string, SharedProperties> layers_;
  std::optional<int64_t> expires_at_ms_;
  int64_t renew_at_ms_ = 0;
};

}  // namespace bergy::rest
