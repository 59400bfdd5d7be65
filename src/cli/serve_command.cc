#include "api/configuration.h"
#include "cli/commands.h"
#include "server/server.h"

namespace bergy::cli {

void run(const ServeCommand& command, const Context& context) {
  const GlobalOptions& options = context.options;
  BackendOptions catalog = resolve_catalog(options.catalog, options.warehouse, options.properties,
                                           Environment::current());
  catalog.runtime = context.runtime;
  server::serve(std::move(catalog), command, *context.runtime.cancellation);
}

}  // namespace bergy::cli
