#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "catalog/hive/thrift.h"
#include "catalog/pool.h"

namespace bergy::hive {

// The ids of fields in hive_metastore.thrift.
namespace column {
inline constexpr int16_t kName = 1, kType = 2, kComment = 3;
}
namespace database {
inline constexpr int16_t kName = 1, kDescription = 2, kLocation = 3, kParameters = 4, kOwner = 6,
                         kOwnerType = 7;
}
namespace table {
inline constexpr int16_t kName = 1, kDatabase = 2, kOwner = 3, kCreated = 4, kAccessed = 5,
                         kRetention = 6, kStorage = 7, kPartitionKeys = 8, kParameters = 9,
                         kViewText = 10, kExpandedViewText = 11, kType = 12;
}
namespace storage {
inline constexpr int16_t kColumns = 1, kLocation = 2, kInputFormat = 3, kOutputFormat = 4,
                         kSerde = 7;
}
namespace serde {
inline constexpr int16_t kLibrary = 2, kParameters = 3;
}
namespace partition {
inline constexpr int16_t kValues = 1, kStorage = 6;
}

struct Call {
  std::string_view method;
  thrift::Value arguments;
  // What the method's exceptions mean, in the order that it declares them. The rest are `Io`, or
  // for a change `CommitUnknown`.
  std::vector<ErrorKind> exceptions;
  // Such a call is never sent twice.
  bool changes = false;
};

// Calls to a Hive Metastore, of version 2.3 or later. Safe to use from any thread.
class MetastoreClient {
 public:
  // `uri` is "thrift://HOST:PORT", or several with commas between, which are tried in turn.
  explicit MetastoreClient(const Properties& properties);

  // What the method returned.
  thrift::Value send(const Call& call);
  // The same, or nothing for `NotFound`.
  std::optional<thrift::Value> find(const Call& call);

  // Whom the metastore is told that it serves.
  const std::string& user() const { return user_; }

 private:
  using Connection = std::optional<TcpStream>;

  void connect(Connection& connection) const;

  std::vector<std::string> addresses_;
  std::string user_;
  std::string group_;
  std::chrono::milliseconds timeout_;
  Pool<Connection> connections_;
};

}  // namespace bergy::hive
