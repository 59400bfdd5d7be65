#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/rest/oauth2.h"
#include "net/sigv4.h"

namespace bergy::rest {

// Says who is asking, in the way that a catalog's properties choose. Safe to call from any thread.
class Authenticator {
 public:
  // What one request was sent with.
  struct Proof {
    std::string token;
    AwsCredentials aws;
  };

  // Takes over the token of `earlier`, which may be null, if the properties still ask for it.
  Authenticator(const Properties& properties, const std::string& catalog_url,
                const HttpHeaders& headers, const std::shared_ptr<const HttpClient>& http,
                Runtime runtime, const Authenticator* earlier);

  // `request` must be complete. A `table_token` is used in place of the catalog's.
  Proof authenticate(HttpRequest& request, const std::string& table_token) const;
  // Whether it is worth asking again, after the catalog answered `proof` with `response`.
  bool renew(const Proof& proof, const HttpResponse& response) const;

 private:
  Runtime runtime_;
  std::string basic_;
  bool uses_google_ = false;
  std::shared_ptr<BearerToken> bearer_;
  std::shared_ptr<AwsCredentialSource> aws_;
  SigV4Scope scope_;
};

}  // namespace bergy::rest
