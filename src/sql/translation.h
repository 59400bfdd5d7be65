#pragma once

#include <string_view>

#include "sql/query.h"

namespace bergy::sql {

// The dialect that Bergy's views are stored in.
inline constexpr std::string_view kViewDialect = "duckdb";

// `tokens` as DuckDB's SQL, with a subquery in the place of each table and view of the catalog.
// `defined_view`, if given, is the view that they are to define, and so must not reach.
SqlText translate(Query& query, const Tokens& tokens,
                  const std::optional<Identifier>& defined_view = {});

struct TranslatedPiece {
  SqlText sql;
  // Of the catalog's table or view that the piece starts with, if it does.
  std::string alias;
  std::shared_ptr<TableScan> scan;
};

// The same for a query in consecutive pieces, which can then be put together in another way.
// The table that the piece `target` starts with gets the columns `_file` and `_pos`.
std::vector<TranslatedPiece> translate_pieces(Query& query, std::span<const Tokens> pieces,
                                              size_t target);

// The SQL that Bergy runs for a view: its own dialect's, else the first. Null without any.
const ViewRepresentation* find_sql(const ViewMetadata& view);

}  // namespace bergy::sql
