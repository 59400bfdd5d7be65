#include "base/error.h"
#include "cli/commands.h"

namespace bergy::cli {

void run(const LoadCommand& /*command*/, const Context& /*context*/) {
  fail(ErrorKind::Unsupported, "this build cannot load files");
}

}  // namespace bergy::cli
