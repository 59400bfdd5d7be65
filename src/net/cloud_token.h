#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/properties.h"
#include "base/runtime.h"
#include "net/http_client.h"

namespace bergy {

// An OAuth 2 bearer token.
struct CloudToken {
  std::string value;
  std::optional<int64_t> expires_at_ms;
};

// These throw `Unauthenticated`, naming where they looked.

// Google's application default credentials: a key file, gcloud's login, or the metadata server.
CloudToken find_google_token(const HttpClient& http, const Runtime& runtime);

// For Azure Storage: from a client secret in `adls.*` or the environment, a workload identity, a
// managed identity, or the Azure CLI's login.
CloudToken find_azure_token(const Properties& properties, const HttpClient& http,
                            const Runtime& runtime);

}  // namespace bergy
