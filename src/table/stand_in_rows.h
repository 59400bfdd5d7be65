#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "table/bound_scan.h"

// Counts, minimums and maximums from manifests. A file is replaced by a few made-up rows that give
// the same results, so whoever aggregates needs no second way to do it.
namespace bergy {

// All that is asked of a scan's rows. Fields are top-level ones, by id.
struct AggregateNeeds {
  bool counts_rows = false;
  std::vector<int32_t> counted;   // How many values are not null.
  std::vector<int32_t> extremes;  // The least and the greatest value.
  std::vector<int32_t> keys;      // All of the above for each group of these.
};

// The rows that deletes leave of the task's file, if its manifest entries say.
std::optional<int64_t> live_rows(const ScanTask& task);

// Whether metadata settles what `needs` asks of the task, which has the projection's metrics.
bool has_stand_ins(const BoundScan& scan, const AggregateNeeds& needs, const ScanTask& task);

// Stand-ins for the tasks that have them, which match the filter, then the rows of the others.
BatchReader read_stand_ins(const BoundScan& scan, const AggregateNeeds& needs,
                           std::vector<ScanTask> tasks);

}  // namespace bergy
