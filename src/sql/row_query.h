#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sql/query.h"
#include "sql/statements.h"

namespace bergy::sql {

// A DELETE, UPDATE or MERGE as a query whose rows are those of `RowChanges::rows`.
struct RowQuery {
  SqlText sql;
  std::vector<Field> result_columns;
  // Without its rows and its `where`, which are known once the query runs.
  RowChanges changes;
  std::shared_ptr<TableScan> target;
};

// Computes a MERGE's source, but reads nothing else.
RowQuery make_row_query(Query& query, const ChangeRows& statement);

// The predicate that selects exactly the rows of a DELETE, if there is one.
std::optional<Predicate> deleted_rows(Query& query, const ChangeRows& statement);

}  // namespace bergy::sql
