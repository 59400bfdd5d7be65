#pragma once

#include <vector>

#include "cli/command_option.h"
#include "server/options.h"

namespace bergy::cli {

// The options of `bergy serve`, which store what they receive in `options`.
std::vector<CommandOption> serve_options(server::ServerOptions& options);

}  // namespace bergy::cli
