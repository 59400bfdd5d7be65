#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "catalog/rest/authenticator.h"
#include "catalog/rest/failure.h"
#include "format/identifier.h"
#include "format/json_reader.h"
#include "net/retry.h"

namespace bergy::rest {

struct Call {
  enum class Effect : uint8_t {
    None,      // Repeated while it fails in passing.
    Change,    // Repeated only where that cannot make it happen twice.
    Optional,  // Tried once.
  };

  std::string_view endpoint;
  Identifier subject;  // For {namespace}, and {table} or {view}.
  std::string body;
  Effect effect = Effect::None;
  QueryParameters query;
  HttpHeaders headers;
  std::string plan_id;
  std::string table_token;
  // In place of the endpoint's path: absolute, or from the catalog's URI.
  std::string url;
  // Whether the endpoint is to be called even if the server does not list it.
  bool unlisted = false;
};

// The way to one REST catalog: its configuration, its routes, and what its answers mean.
// Safe to call from any thread.
class Channel {
 public:
  // Asks the server for its configuration.
  Channel(const Properties& properties, Runtime runtime);

  // The server's defaults, then the user's, then the server's overrides.
  const Properties& properties() const { return properties_; }
  const Runtime& runtime() const { return runtime_; }
  bool offers(std::string_view endpoint) const { return endpoints_.contains(endpoint); }
  bool has_extension(std::string_view property) const {
    return text_property(overrides_, property) == "true";
  }

  // A success, or 304. A change that may or may not have happened throws `CommitUnknown`; any other
  // error means that this call changed nothing.
  HttpResponse send(const Call& call) const;
  // The same, but nothing where the subject does not exist.
  std::optional<HttpResponse> find(const Call& call) const;
  // Visits each item of `member`, in every page.
  void list(Call call, std::string_view member,
            const std::function<void(const Json&)>& visit) const;

  // The levels with the server's separator between them, not yet encoded.
  std::string joined(const Namespace& name) const;

 private:
  struct Outcome;

  void configure(Properties properties);
  void read_configuration(const Json& json, const Properties& user);
  std::string url_of(const Call& call) const;
  HttpRequest request_for(const Call& call) const;
  Outcome exchange(const Call& call) const;
  [[noreturn]] void refuse(const Call& call, const Failure& failure) const;

  Runtime runtime_;
  std::shared_ptr<const HttpClient> http_;
  Properties properties_;
  Properties overrides_;
  std::string url_;
  HttpHeaders headers_;
  RetryPolicy retries_;
  std::unique_ptr<const Authenticator> authenticator_;
  std::set<std::string, std::less<>> endpoints_;
  // How long a change may be sent again under one Idempotency-Key. Zero if the server has none.
  int64_t key_lifetime_ms_ = 0;
};

// Visits a reply's JSON. What is malformed throws `Io`, or `CommitUnknown` after a change.
void read_reply(const Call& call, const HttpResponse& response, const JsonStream::Visit& visit);

}  // namespace bergy::rest
