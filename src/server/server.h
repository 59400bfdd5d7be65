#pragma once

#include <functional>
#include <string>

#include "catalog/catalog_backend.h"
#include "server/options.h"

namespace bergy::server {

// Serves `catalog` by Iceberg's REST protocol until `stop` is requested, and then until the
// requests that have begun are answered.
void serve(BackendOptions catalog, const ServerOptions& options, const Cancellation& stop,
           const std::function<void(const std::string& url)>& on_listening = {});

}  // namespace bergy::server
