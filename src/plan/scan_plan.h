#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "expr/filter.h"
#include "format/scan_task.h"
#include "manifest/table_context.h"

namespace bergy {

struct PlanRequest {
  SnapshotPtr snapshot;  // Null for a table without rows.
  Filter filter;
  // The fields whose metrics tasks carry; by default all.
  std::optional<std::vector<int32_t>> metrics_for;
  // Tasks also carry the equality deletes that hide only rows outside the filter, as a rewrite of
  // their files needs.
  bool for_whole_files = false;
};

// Visits a task for each data file that may hold a matching row, on the calling thread and in
// manifest order. Manifests are decoded in parallel, a few at a time, so memory does not grow with
// the table. An encrypted table is refused.
PlanSummary plan_scan(const TableContext& table, const PlanRequest& request,
                      const std::function<void(ScanTask&&)>& visit);

std::vector<ScanTask> plan_scan(const TableContext& table, const PlanRequest& request);

}  // namespace bergy
