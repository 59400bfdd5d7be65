#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/properties.h"
#include "net/http_client.h"
#include "net/url.h"

namespace bergy::rest {

struct OAuth2Settings {
  std::string token;
  std::string client_id;
  std::string client_secret;
  std::string server_url;
  QueryParameters parameters;  // Scope, audience and resource.
  HttpHeaders headers;
  bool refreshes = true;
  bool exchanges = true;
  bool from_google = false;  // By the machine's application default credentials.

  // In Java's and PyIceberg's spellings.
  static OAuth2Settings from(const Properties& properties, const std::string& catalog_url,
                             const HttpHeaders& headers);
};

// A bearer token that is got on first use and renewed shortly before it expires: with a refresh
// token, else the client's credentials, else in exchange for itself. Safe to call from any thread.
class BearerToken {
 public:
  BearerToken(OAuth2Settings settings, std::shared_ptr<const HttpClient> http, Runtime runtime);

  // Empty when there is neither a token nor a credential.
  std::string get();
  // Says that the catalog refused `token`. True if `get` will now give another.
  bool replace(const std::string& token);
  // Whether `settings` would ask the same server for the same thing.
  bool suits(const OAuth2Settings& settings) const;

 private:
  bool can_sign_in() const {
    return settings_.from_google || !settings_.client_secret.empty() || !refresh_token_.empty();
  }
  void renew();
  void request(QueryParameters form, const std::string& bearer = "");
  void set_expiry(std::optional<int64_t> lifetime_ms);

  OAuth2Settings settings_;
  std::shared_ptr<const HttpClient> http_;
  Runtime runtime_;
  std::mutex mutex_;
  std::string token_;
  std::string refresh_token_;
  std::optional<int64_t> renew_at_ms_;
  int64_t expires_at_ms_ = 0;
};

}  // namespace bergy::rest
