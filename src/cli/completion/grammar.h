#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the argument parser accepts, as values.
namespace bergy::cli {

struct ArgumentSpec {
  std::vector<std::string> names;  // Such as `-o` and `--output`. None for a positional argument.
  std::string value_name;          // Empty for a flag.
  std::string help;
  std::vector<std::string> choices;
  bool repeats = false;
};

struct CommandSpec {
  std::string name;
  std::string summary;
  std::vector<ArgumentSpec> arguments;
};

struct Grammar {
  std::vector<ArgumentSpec> global_options;
  std::vector<CommandSpec> commands;
};

Grammar describe_arguments();

// The values that an option's help begins by listing, as in "debug, info (the default) or error".
// None if it begins otherwise.
std::vector<std::string> listed_choices(std::string_view help);

}  // namespace bergy::cli
