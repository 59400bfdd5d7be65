#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "plan/scan_plan.h"

namespace bergy {

struct SampleRequest {
  SnapshotPtr snapshot;  // Null for a table without rows.
  Schema columns;
  Filter filter;
  int64_t rows = 100;
  // The search for matching rows ends once it has been through this much.
  int64_t max_files = 1000;
  int64_t max_stored_rows = 50'000'000;
};

enum class SampleEnd : uint8_t { NoMoreRows, MoreRows, GaveUp };

// Visits a scan's first rows. Unlike a scan with a limit, it plans no more files than it reads.
SampleEnd sample_rows(const TableContext& table, const SampleRequest& request,
                      const std::function<void(std::span<const Value>)>& visit);

}  // namespace bergy
