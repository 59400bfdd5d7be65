#pragma once

#include "data/arrow_status.h"
#include "manifest/table_context.h"
#include "table/row_options.h"

namespace bergy {

// What changed between two snapshots, oldest first, in the table's current schema. Snapshots are
// read as the stream reaches them. Compactions change no row, and are passed over.
BatchReader read_changes(const TableContext& table, const ChangeOptions& options);

}  // namespace bergy
