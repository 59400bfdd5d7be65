#include "api/configuration.h"
#include "cli/commands.h"
#include "server/server.h"

namespace bergy::cli {

BackendOptions Context::backend_options() const {
  BackendOptions catalog = resolve_catalog(options.catalog, options.warehouse, options.properties,
                                           Environment::current());
  catalog.runtime = runtime;
  return catalog;
}

void run(const ServeCommand& command, const Context& context) {
  server::serve(context.backend_options(), command, *context.runtime.cancellation);
}

}  // namespace bergy::cli
