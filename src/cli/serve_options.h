#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/options.h"

namespace bergy::cli {

struct ServeOption {
  std::string name;
  std::string value_name;  // Empty for a flag.
  std::string help;
  // Throws `Usage`.
  std::function<void(const std::string&)> receive;
  bool repeats = false;
};

// The options of `bergy serve`, which store what they receive in `options`.
std::vector<ServeOption> serve_options(server::ServerOptions& options);

}  // namespace bergy::cli
