#include "cli/completion/grammar.h"

#include "base/text.h"

namespace bergy::cli {

std::vector<std::string> listed_choices(std::string_view help) {
  std::string list;
  bool is_remark = false;
  for (const char c : help.substr(0, help.find(';'))) {
    if (!is_remark && c != '(') list += c;
    is_remark = c == '(' || (is_remark && c != ')');
  }
  const size_t last = list.rfind(" or ");
  if (last == std::string::npos) return {};
  std::vector<std::string> choices = split(list.replace(last, 4, ","), ',');
  for (std::string& choice : choices) {
    choice = std::string(trim(choice));
    if (choice.empty() || choice.contains(' ') || choice != to_lower(choice)) return {};
  }
  return choices;
}

}  // namespace bergy::cli
