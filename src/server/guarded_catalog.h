#pragma once

#include <memory>

#include "server/call.h"

namespace bergy::server {

// The catalog for work that the server does by itself. Tables come with confined storage, commits
// wait their turn with the clients', and no name can be made, moved or dropped.
std::shared_ptr<CatalogBackend> guarded_catalog(Services& services);

}  // namespace bergy::server
