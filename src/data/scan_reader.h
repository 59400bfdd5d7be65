#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/arrow_status.h"
#include "expr/filter.h"
#include "format/scan_task.h"
#include "manifest/table_context.h"

namespace bergy {

struct ReadRequest {
  // The columns to give, matched to each file's by id; metadata columns among them. May be empty,
  // to count rows.
  Schema projection;
  // May name columns outside the projection.
  Filter filter;
  // The caller filters rows itself: `filter` only skips what cannot match.
  bool filter_is_hint = false;
  std::optional<int64_t> limit;
};

// The tasks' rows, less the deleted ones, in task order. Files are read ahead in parallel within
// the memory budget. A file that cannot be read fails the stream with its name.
BatchReader read_tasks(const TableContext& table, ReadRequest request, std::vector<ScanTask> tasks);

}  // namespace bergy
