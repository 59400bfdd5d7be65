#include "cli/completion/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace bergy::cli {
namespace {

// The last is the one at the cursor, and may be empty.
std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words(1);
  const char* home = std::getenv("HOME");
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      if (std::exchange(is_in_word, false)) words.emplace_back();
      continue;
    }
    if (!is_in_word && home != nullptr && line.substr(at).starts_with("~/")) {
      words.back() = home;
    } else if (c == '\\' && quote != '\'') {
      if (++at < line.size()) words.back() += line[at];
    } else if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = c == quote ? '\0' : c;
    } else {
      words.back() += c;
    }
    is_in_word = true;
  }
  return words;
}

class Reader {
 public:
  explicit Reader(const Grammar& grammar) : grammar_(grammar) { offer(grammar.global_options); }

  void take(std::string word) {
    const ArgumentSpec* argument = owner_of(word);
    awaiting_ = nullptr;
    if (argument != nullptr) {
      const bool is_positional = argument->names.empty();
      line_.given[is_positional ? argument->value_name : argument->names.back()].push_back(word);
      if (is_positional && !argument->repeats) positionals_.erase(positionals_.begin());
    } else if (const ArgumentSpec* option = find_option(word)) {
      if (!option->value_name.empty()) awaiting_ = option;
    } else if (line_.command == nullptr) {
      const auto command = std::ranges::find(grammar_.commands, word, &CommandSpec::name);
      if (command == grammar_.commands.end()) return;
      line_.command = &*command;
      offer(command->arguments);
    }
  }

  UnfinishedLine finish(std::string word) {
    line_.argument = owner_of(word);
    line_.typed = std::move(word);
    return line_;
  }

 private:
  void offer(const std::vector<ArgumentSpec>& arguments) {
    for (const ArgumentSpec& argument : arguments) {
      (argument.names.empty() ? positionals_ : line_.options).push_back(&argument);
    }
  }

  const ArgumentSpec* find_option(const std::string& name) const {
    for (const ArgumentSpec* option : line_.options) {
      if (std::ranges::contains(option->names, name)) return option;
    }
    return nullptr;
  }

  // Leaves only the value of `--name=value`.
  const ArgumentSpec* owner_of(std::string& word) const {
    if (awaiting_ != nullptr) return awaiting_;
    if (!word.starts_with('-')) return positionals_.empty() ? nullptr : positionals_.front();
    const size_t equals = word.find('=');
    if (equals == std::string::npos) return nullptr;
    const ArgumentSpec* option = find_option(word.substr(0, equals));
    if (option != nullptr) word.erase(0, equals + 1);
    return option;
  }

  const Grammar& grammar_;
  UnfinishedLine line_;
  std::vector<const ArgumentSpec*> positionals_;  // Those still to come.
  const ArgumentSpec* awaiting_ = nullptr;
};

}  // namespace

std::string UnfinishedLine::value_of(const std::string& name) const {
  const auto found = given.find(name);
  return found == given.end() ? "" : found->second.back();
}

UnfinishedLine read_unfinished_line(std::string_view line, const Grammar& grammar) {
  const std::vector<std::string> words = split_words(line);
  Reader reader(grammar);
  for (size_t index = 1; index + 1 < words.size(); ++index) reader.take(words[index]);
  return reader.finish(words.back());
}

}  // namespace bergy::cli
