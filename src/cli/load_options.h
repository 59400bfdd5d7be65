#pragma once

#include <string>
#include <vector>

#include "bergy/load.h"
#include "cli/command_option.h"

namespace bergy::cli {

struct LoadCommand {
  std::string table;
  std::vector<std::string> files;
  LoadOptions options;
};

// The options of `bergy load`, which store what they receive in `command`.
std::vector<CommandOption> load_options(LoadCommand& command);

}  // namespace bergy::cli
