#pragma once

#include <string>
#include <vector>

namespace bergy::cli {

// A line for each action of `bergy admin`.
std::string admin_actions_help();
std::vector<std::string> admin_action_names();

}  // namespace bergy::cli
