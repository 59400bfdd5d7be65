#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/cursor.h"

// As much of a query's structure as it takes to find the tables in it. DuckDB's grammar has no
// nested namespaces and no AS OF, so it sees a query only after they are replaced.
// Positions are indexes of tokens.
namespace bergy::sql {

// One SELECT with its clauses and subqueries.
struct SelectBlock {
  size_t begin = 0;
  size_t end = 0;
  // Each `*` that stands for columns of this block's tables.
  std::vector<size_t> stars;
  // The FROM of a block that has no SELECT, and so gives every column.
  std::optional<size_t> lone_from;
  bool has_select = false;
  std::optional<size_t> natural_join;
};

struct TimeTravel {
  bool by_time = false;
  Tokens moment;
};

// A name in a table's place that is not that of a WITH query.
struct TableReference {
  enum class Use : uint8_t { InFrom, AfterTable, WithoutAlias };
  size_t begin = 0;
  size_t end = 0;  // After any AS OF, and before any alias.
  size_t block = 0;
  Use use = Use::InFrom;
  Name name;
  std::optional<TimeTravel> travel;
  std::optional<std::string> alias;
};

struct QueryOutline {
  std::vector<SelectBlock> blocks;
  std::vector<TableReference> references;  // In order.
  // The strings that name files to read: in a table's place, or as a reader's first argument.
  std::vector<size_t> files;

  // Whether the result's columns may depend on which columns the tables have.
  bool has_star() const;
};

QueryOutline outline_query(const Tokens& tokens);

}  // namespace bergy::sql
