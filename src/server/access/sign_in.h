#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "server/access/accounts.h"
#include "server/access/oidc.h"
#include "server/http/message.h"
#include "server/options.h"

namespace bergy::server {

// Who is calling. Safe to call from any thread.
class SignIn {
 public:
  // `key` seals tokens. Throws `Usage` for a server that would be open beyond loopback unasked.
  SignIn(const ServerOptions& options, Accounts& accounts, std::string key, Runtime runtime);

  // Once a server has seen a principal, removing the last one does not open it again.
  bool is_required();

  // Throws `Unauthenticated`, or on an open server `Forbidden` for what a web page may have sent.
  Caller caller_of(const Request& request, bool is_public);

  // Answers OAuth2's request for a token, and says whom it was given to.
  Response grant_token(const Request& request, std::string& principal_name);

 private:
  using PrincipalPtr = std::shared_ptr<const Principal>;

  void check_is_local(const Request& request) const;
  PrincipalPtr principal_named(std::string_view name);
  PrincipalPtr holder_of(std::string_view token);
  PrincipalPtr client_of(const Request& request, const Properties& form);
  std::string seal_of(const Principal& principal, std::string_view claims) const;

  Accounts& accounts_;
  std::string key_;
  Runtime runtime_;
  std::chrono::milliseconds token_lifetime_;
  bool takes_any_host_;
  std::optional<OidcVerifier> oidc_;
  std::atomic<bool> is_required_ = false;
  std::shared_ptr<const Rights> all_rights_;
};

}  // namespace bergy::server
