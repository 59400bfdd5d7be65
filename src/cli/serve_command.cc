#include "cli/commands.h"
#include "server/server.h"

namespace bergy::cli {

void run(const ServeCommand& command, const Context& context) {
  context.warn_before_writing();
  server::serve(context.backend_options(), command, *context.runtime.cancellation);
}

}  // namespace bergy::cli
