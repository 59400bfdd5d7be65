#include "cli/load_options.h"

namespace bergy::cli {

std::vector<CommandOption> load_options(LoadCommand& /*command*/) { return {}; }

}  // namespace bergy::cli
