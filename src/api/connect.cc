#include "api/configuration.h"
#include "bergy/catalog.h"

namespace bergy {

Catalog connect(std::string_view target, const ConnectOptions& options) {
  BackendOptions backend =
      resolve_catalog(target, options.warehouse, options.properties, Environment::current());
  backend.runtime = options.runtime;
  return {backend.name, open_backend(backend), options.runtime};
}

}  // namespace bergy
