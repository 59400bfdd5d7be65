#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/properties.h"
#include "io/remote/object_store.h"
#include "net/retry.h"

// What the stores share in speaking HTTP.
namespace bergy {

// "scheme://authority/key". The key is not decoded.
struct ObjectName {
  std::string authority;
  std::string key;
};
ObjectName parse_object_name(std::string_view location);

// For a bucket, an account or a host, which must not change the meaning of the URL that it joins.
// Throws `InvalidArgument` unless `name` has only letters, digits and `extra`.
void check_name(std::string_view name, std::string_view extra, std::string_view location);
// For stores that would resolve "." and "..", and so reach a file that the location does not name.
void refuse_dot_segments(std::string_view key, std::string_view location);

// Without trailing slashes, and with "https://" if it has no scheme. Errors name `setting`.
std::string checked_endpoint(std::string_view endpoint, std::string_view setting);

struct StoreReply : HttpResponse {
  // Who was asked: "https://host:port".
  std::string origin;
};

// Why a store refused, in its own words, and what to do about it.
struct StoreRefusal {
  std::string code;
  std::string message;
  std::string hint;
  // By default it follows from the status.
  std::optional<ErrorKind> kind;
};

class StoreClient {
 public:
  // Reads `PREFIX.retry.*`, `PREFIX.ca-file`, `PREFIX.proxy-uri` and the timeouts.
  // `endpoint_setting` is what to check when nobody answers.
  StoreClient(const Properties& properties, std::string prefix, std::string endpoint_setting,
              const std::string& default_ca_file = "");

  // `authorize` is called before each try.
  StoreReply send(
      HttpRequest request, const Runtime& runtime,
      const std::function<void(HttpRequest&)>& authorize,
      const std::function<bool(const HttpResponse&)>& should_retry = is_transient) const;

  const HttpClient& http() const { return *http_; }
  const RetryPolicy& retries() const { return retries_; }

  // `action` is a verb: "read".
  [[noreturn]] void fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply, const StoreRefusal& refusal) const;

 private:
  std::string prefix_;
  std::string endpoint_setting_;
  RetryPolicy retries_;
  std::shared_ptr<const HttpClient> http_;
};

inline bool never_retry(const HttpResponse& /*response*/) { return false; }

// The value of a Range header.
std::string range_header(ByteRange range);
// From a reply of 200 or 206 to a GET of `range`. `version_header` names what tells versions apart.
Fetched fetched_from(StoreReply reply, ByteRange range, const std::string& location,
                     std::string_view version_header);
// For a reply of 416: the range starts at the end of the file or beyond.
Fetched fetched_past_end(ObjectStore& store, const std::string& location, const Runtime& runtime);

// A size in a reply. Throws `Io` if it is none.
int64_t size_in_reply(std::string_view text, const std::string& location);
// The time of a listed file. Throws `Io` if it is none, since cleanup goes by a file's age.
int64_t time_in_reply(std::string_view text, const std::string& location);

}  // namespace bergy
