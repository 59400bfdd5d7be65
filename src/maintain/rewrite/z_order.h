#pragma once

#include <span>

#include "data/sorter.h"
#include "format/scan_task.h"
#include "manifest/table_context.h"

namespace bergy {

// Keys that follow a Z-order curve through the columns `field_ids` of the tasks' rows.
//
// What is interleaved is each value's rank in a sample of its column, for which those columns are
// read once. So every column gets the same say, whatever its type, range or skew.
SortKeys z_order_keys(const TableContext& table, const std::vector<int32_t>& field_ids,
                      const std::vector<ScanTask>& tasks);

}  // namespace bergy
