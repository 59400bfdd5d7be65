#pragma once

#include <string>

namespace bergy::cli {

// A line for each action of `bergy admin`.
std::string admin_actions_help();

}  // namespace bergy::cli
