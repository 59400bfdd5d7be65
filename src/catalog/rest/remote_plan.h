#pragma once

#include <functional>
#include <string>

#include "catalog/rest/table_access.h"
#include "format/scan_task.h"

namespace bergy::rest {

// Submits a plan request, waits for the plan, and visits its tasks part by part. A plan that is
// given up is cancelled.
PlanSummary plan_remotely(TableAccess& access, const TableMetadata& table, std::string request,
                          const std::function<void(ScanTask&&)>& visit);

}  // namespace bergy::rest
