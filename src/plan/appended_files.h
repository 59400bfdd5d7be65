#pragma once

#include <cstdint>
#include <vector>

#include "plan/scan_plan.h"

namespace bergy {

// A task for each data file that the appends after `start_id`, up to and with `request.snapshot`,
// added; oldest first, and without deletes. Other snapshots are passed over. Throws
// `InvalidArgument` unless `start_id` is an ancestor of that snapshot, or the parent of one.
std::vector<ScanTask> plan_appended_files(const TableContext& table, int64_t start_id,
                                          const PlanRequest& request);

}  // namespace bergy
