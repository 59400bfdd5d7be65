#pragma once

#include <cstdint>
#include <string>

#include "base/properties.h"
#include "net/http_client.h"

namespace bergy {

// Where a location's blob is served, and the first secret that the properties have for it.
struct AzureBlob {
  std::string account;
  std::string container_url;
  std::string key;
  // At most one of the two.
  std::string sas_token;
  std::string shared_key;  // Decoded.
};

// Takes a host from the location only if it is Azure's, so that a path in a table's metadata cannot
// have a token sent elsewhere.
AzureBlob find_azure_blob(const Properties& properties, const std::string& location);

// Sets `Authorization`, over all of the request as it stands.
void sign_with_shared_key(HttpRequest& request, const AzureBlob& blob);

}  // namespace bergy
