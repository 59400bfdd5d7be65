#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "expr/filter.h"
#include "format/scan_task.h"
#include "format/snapshot.h"

namespace bergy {

// What a catalog does for one table besides keeping its pointer. Safe to call from any thread.
class TableService {
 public:
  virtual ~TableService() = default;

  // Whether scans of this snapshot must be planned by `plan`. Never one that is not yet committed.
  virtual bool plans(const Snapshot& snapshot) const = 0;
  // Like `plan_scan`, but tasks have no sequence number and no metrics.
  virtual PlanSummary plan(const Snapshot& snapshot, const Filter& filter,
                           const std::function<void(ScanTask&&)>& visit) = 0;

  // Tells the catalog, if it wants to know. A report that is lost is no error.
  virtual void report_scan(const Snapshot& snapshot, const Schema& projection,
                           const PlanSummary& summary, std::chrono::milliseconds took) noexcept = 0;
};

}  // namespace bergy
