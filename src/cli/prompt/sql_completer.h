#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/sql.h"
#include "cli/prompt/cursor_context.h"
#include "cli/prompt/line_editor.h"

namespace bergy::cli {

// Finds names by asking the connection itself, so they are those of its current namespace, its open
// transaction and its temporary tables, as they are now.
class SqlCompleter {
 public:
  explicit SqlCompleter(SqlConnection& connection) : connection_(connection) {}

  // A lookup that fails gives no names.
  Completions complete(std::string_view text, size_t cursor);

 private:
  using Words = std::vector<std::string>;

  Words names_for(const CursorContext& context);
  Words namespaces_in(const Namespace& parent);
  Words tables_in(const Namespace& parent);
  Words relations_in(const Namespace& parent);
  Words columns_for(const CursorContext& context);
  Words spell(const Words& names, std::string_view ending = "");
  Words ask(const std::string& query, int column = 0);

  SqlConnection& connection_;
  // DuckDB's, asked for on first use.
  Words reserved_;
  Words functions_;
};

}  // namespace bergy::cli
