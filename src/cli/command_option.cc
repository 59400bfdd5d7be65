#include "cli/command_option.h"

#include "base/error.h"
#include "base/text.h"

namespace bergy::cli {

void add_columns(std::vector<std::string>& columns, std::string_view list) {
  char quote = 0;
  size_t start = 0;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || (list[at] == ',' && quote == 0)) {
      const std::string_view name = trim(list.substr(start, at - start));
      if (name.empty()) fail(ErrorKind::Usage, "there is an empty name in '{}'", list);
      columns.emplace_back(name);
      start = at + 1;
    } else if (list[at] == quote) {
      quote = 0;
    } else if (quote == 0 && (list[at] == '"' || list[at] == '`')) {
      quote = list[at];
    }
  }
}

}  // namespace bergy::cli
