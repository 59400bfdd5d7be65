// Tokens for the catalog, and ways into storage.

#include "server/access/delegation.h"
#include "server/access/sign_in.h"
#include "server/routes/handlers.h"

namespace bergy::server {

Response get_token(const Call& call) {
  std::string principal;
  Response response = call.services.sign_in.grant_token(call.request, principal);
  if (!principal.empty()) call.note = "token for " + principal;
  return response;
}

Response load_credentials(const Call& call) { return call.services.delegation.credentials(call); }

Response sign_request(const Call& call) { return call.services.delegation.sign(call); }

}  // namespace bergy::server
