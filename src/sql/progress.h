#pragma once

#include <atomic>
#include <cstdint>

namespace bergy::sql {

// How far the running query is. Its threads write these, and any thread may read them.
struct ProgressCounters {
  std::atomic<int64_t> rows_read = 0;
  // 0 unless every scan reads a whole table, since pruned ones are planned only as they run.
  std::atomic<int64_t> rows_to_read = 0;
  // DuckDB's own estimate, which it has for its files but not for our scans. Else negative.
  std::atomic<double> engine_percent = -1;

  void restart(int64_t rows) {
    rows_read = 0;
    rows_to_read = rows;
    engine_percent = -1;
  }
};

}  // namespace bergy::sql
