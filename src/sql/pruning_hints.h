#pragma once

#include "sql/engine.h"

namespace bergy::sql {

// Gives each of the engine's scans a hint that every row which `sql` needs from it matches.
//
// DuckDB's C API pushes no filter down, so hints come from the filters that its optimised plan puts
// directly on the scans. That plan has now() folded: `sql` must run in the same transaction.
void set_pruning_hints(Engine& engine, const SqlText& sql);

}  // namespace bergy::sql
