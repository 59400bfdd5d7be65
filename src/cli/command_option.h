#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bergy::cli {

// An option, declared without the parser's heavy header.
struct CommandOption {
  std::string name;
  std::string value_name;  // Empty for a flag.
  std::string help;
  // Throws `Usage`.
  std::function<void(const std::string&)> receive;
  bool repeats = false;
};

// Splits `list` at the commas outside quoted names.
void add_columns(std::vector<std::string>& columns, std::string_view list);

}  // namespace bergy::cli
