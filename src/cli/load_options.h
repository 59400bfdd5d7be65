#pragma once

#include <string>
#include <vector>

#include "cli/command_option.h"

namespace bergy::cli {

struct LoadCommand {
  std::string table;
  std::vector<std::string> files;
};

// The options of `bergy load`, which store what they receive in `command`.
std::vector<CommandOption> load_options(LoadCommand& command);

}  // namespace bergy::cli
