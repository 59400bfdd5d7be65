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

// The SQL that Bergy runs for a view: its own dialect's, else the first. Null without any.
const ViewRepresentation* find_sql(const ViewMetadata& view);

}  // namespace bergy::sql
