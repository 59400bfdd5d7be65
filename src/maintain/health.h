#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

TableHealth measure_health(MaintainedTable& table);

// Its two halves. `visit` is shown each data file, one at a time and in no order.
void measure_files(const TableContext& table, const Snapshot& snapshot, TableHealth& health,
                   const std::function<void(const DataFile&)>& visit = {});
FileTally measure_history(const TableContext& table);

}  // namespace bergy
