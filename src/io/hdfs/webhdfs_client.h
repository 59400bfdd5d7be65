#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "io/remote/store_client.h"
#include "net/url.h"

namespace bergy {

struct WebHdfsRequest {
  std::string method = "GET";
  std::string location;
  // Starts with "op".
  QueryParameters query;
};

// Finds a location's active name node, follows it to a data node, and explains their refusals.
class WebHdfsClient {
 public:
  explicit WebHdfsClient(Properties properties);

  // For what the name node answers itself.
  StoreReply ask(const WebHdfsRequest& request, const Runtime& runtime);
  // For what moves a file's bytes. If `may_repeat`, a failure in passing starts it over, so that
  // the name node can choose another data node.
  StoreReply transfer(const WebHdfsRequest& request, const std::string& body, bool may_repeat,
                      const Runtime& runtime);

  [[noreturn]] void fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply) const;

 private:
  std::vector<std::string> configured_name_nodes(const std::string& authority) const;
  std::vector<std::string> name_nodes_of(const std::string& location) const;
  QueryParameters identity_for(const std::string& name_node, const std::string& authority) const;

  Properties properties_;
  StoreClient client_;
  // Counts fail-overs, and so picks among a location's name nodes.
  std::atomic<size_t> turn_ = 0;
};

// The short name of the Java exception in an error reply, or "".
std::string hdfs_exception(const HttpResponse& reply);

}  // namespace bergy
