#pragma once

#include "sql/engine.h"

namespace bergy::sql {

// Gives each scan in `sql` a hint that every row which `sql` needs from it matches, and says
// how `sql` uses it.
//
// DuckDB's C API pushes no filter down, so hints come from the filters that its optimised plan puts
// directly on the scans. That plan has now() folded: `sql` must run in the same transaction.
void set_pruning_hints(Engine& engine, const SqlText& sql);

// For a query that only filters `scan`: a predicate that selects the very same rows, if there is
// one.
std::optional<Predicate> exact_filter(Engine& engine, const TableScan& scan, const SqlText& sql);

}  // namespace bergy::sql
