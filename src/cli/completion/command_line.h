#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/completion/grammar.h"

namespace bergy::cli {

// A shell's command line up to the cursor, read by the grammar that it points into.
struct UnfinishedLine {
  const CommandSpec* command = nullptr;
  // The options that may come here.
  std::vector<const ArgumentSpec*> options;
  // Values so far, by an option's last name or a positional argument's own.
  std::map<std::string, std::vector<std::string>> given;
  // Whose value is being typed. Null for a command's or an option's name, or one word too many.
  const ArgumentSpec* argument = nullptr;
  std::string typed;

  // The last value given, or "".
  std::string value_of(const std::string& name) const;
};

// Quotes and backslashes are undone, and `~/` expanded. Nothing else is.
UnfinishedLine read_unfinished_line(std::string_view line, const Grammar& grammar);

}  // namespace bergy::cli
