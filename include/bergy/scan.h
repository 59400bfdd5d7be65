#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "format/scan_task.h"
#include "table/options.h"

namespace arrow {
class RecordBatchReader;
class Schema;
class Table;
}  // namespace arrow

namespace bergy {

// A question put to one snapshot. Immutable, and independent of the table handle that made it.
class Scan {
 public:
  struct State;
  explicit Scan(std::shared_ptr<const State> state);

  // Null for a table without rows.
  const SnapshotPtr& snapshot() const;
  // Of the rows that `read` gives.
  const Schema& schema() const;
  std::shared_ptr<arrow::Schema> arrow_schema() const;

  // A stream, read ahead on all cores.
  std::shared_ptr<arrow::RecordBatchReader> read() const;
  std::shared_ptr<arrow::Table> to_table() const;
  // The rows of `read` without their columns. Files that match whole are not opened.
  std::shared_ptr<arrow::RecordBatchReader> read_without_columns() const;
  int64_t count() const;

  // The files to read, for an engine that reads them itself.
  std::vector<ScanTask> plan() const;
  // The same one at a time, in bounded memory.
  PlanSummary plan(const std::function<void(ScanTask&&)>& visit) const;
  PlanSummary summary() const;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace bergy
