#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "server/http/listener.h"
#include "server/log.h"

namespace bergy::server {

struct OidcOptions {
  std::string issuer;
  std::string audience;
  // By default from the issuer's discovery document.
  std::string jwks_url;
  // The claim that says who a token is about.
  std::string claim = "sub";

  bool operator==(const OidcOptions&) const = default;
};

struct DelegationOptions {
  // The role whose sessions are vended, and sign requests. Empty for neither.
  std::string role;
  std::chrono::milliseconds lifetime = std::chrono::hours(1);
  bool only_signs = false;
};

struct ServerOptions {
  ListenOptions listen;
  // Lets a server that asks nobody to sign in listen beyond loopback.
  bool no_auth = false;
  std::chrono::milliseconds token_lifetime = std::chrono::hours(1);
  OidcOptions oidc;
  std::string audit_file;
  // Where tables may lie, beside the warehouse.
  std::vector<std::string> allowed_locations;
  DelegationOptions delegation;
  // See `State`.
  std::string state_uri;
  int64_t cache_bytes = int64_t{64} << 20;
  bool maintain = false;
  std::chrono::milliseconds maintain_every = std::chrono::minutes(10);
  LogLevel log_level = LogLevel::Info;
};

}  // namespace bergy::server
