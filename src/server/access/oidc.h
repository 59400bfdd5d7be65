#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "net/http_client.h"
#include "server/options.h"

namespace bergy::server {

// Checks an identity provider's tokens against the keys that it publishes. Safe to call from any
// thread.
class OidcVerifier {
 public:
  // Asks the provider nothing yet, so that the server starts without it.
  OidcVerifier(OidcOptions options, Runtime runtime);

  // Who the token is about. Throws `Unauthenticated`, or `Io` when the keys are out of reach.
  std::string subject_of(std::string_view token);

 private:
  struct Key;
  using Keys = std::shared_ptr<const std::vector<Key>>;

  Keys keys_with(const std::string& id);
  Keys fetch_keys() const;
  std::string fetch(const std::string& url) const;

  OidcOptions options_;
  Runtime runtime_;
  HttpClient http_;

  std::mutex mutex_;
  Keys keys_;
  int64_t fetched_ms_ = 0;
  int64_t tried_ms_ = 0;
  std::string failure_;
  std::mutex fetch_mutex_;
};

}  // namespace bergy::server
