#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "expr/predicate.h"
#include "format/scan_task.h"
#include "format/snapshot.h"

namespace arrow {
class RecordBatchReader;
class Schema;
class Table;
}  // namespace arrow

namespace bergy {

// clang-format off
struct AtSnapshot { int64_t id; };
struct AtTime { int64_t timestamp_ms; };  // What was current then, by the snapshot log.
struct AtRef { std::string name; };       // A branch or a tag.
// clang-format on

// Which state of a table to read; by default the current one. A branch is read with the current
// schema, and anything else with the schema of its time.
using AsOf = std::variant<std::monostate, AtSnapshot, AtTime, AtRef>;

struct ScanOptions {
  Predicate where;
  // Columns in the order wanted; by default all. "a.b" gives `a` with only `b` in it. `_file`,
  // `_pos`, `_spec_id`, `_partition`, `_row_id` and `_last_updated_sequence_number` come on request.
  std::vector<std::string> select;
  AsOf as_of;
  std::optional<int64_t> limit;
  // For an engine that filters rows itself: `where` skips files and row groups, and rows that do
  // not match may come back.
  bool where_is_hint = false;
};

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
