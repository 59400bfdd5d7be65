#include "bergy/scan.h"

#include <arrow/table.h>

#include "api/handle_state.h"
#include "api/scan_binding.h"
#include "api/scan_memory.h"
#include "data/arrow_types.h"
#include "manifest/manifest_reader.h"

namespace bergy {
namespace {

// A transaction depends on a scan only once it is used.
template <typename Use>
auto use(const Scan::State& scan, const Use& work) {
  const BoundScan& bound = scan.bound;
  if (bound.branch) scan.table->record_read(*bound.branch, bound.request.filter);
  return with_context({.table = scan.table->backend ? to_string(scan.table->name) : ""},
                      [&] { return work(bound); });
}

PlanSummary plan_with(const Scan::State& scan, const std::optional<std::vector<int32_t>>& metrics,
                      const std::function<void(ScanTask&&)>& visit) {
  return use(scan, [&](const BoundScan& bound) { return plan_scan(bound, metrics, visit); });
}

}  // namespace

Scan::Scan(std::shared_ptr<const State> state) : state_(std::move(state)) {}

const SnapshotPtr& Scan::snapshot() const { return state_->bound.snapshot; }
const Schema& Scan::schema() const { return state_->bound.request.projection; }
std::shared_ptr<arrow::Schema> Scan::arrow_schema() const { return to_arrow(schema()); }

BatchReader Scan::read() const { return use(*state_, read_scan); }
BatchReader Scan::read_without_columns() const { return use(*state_, read_row_counts); }

std::shared_ptr<arrow::Table> Scan::to_table() const { return value_or_throw(read()->ToTable()); }

int64_t Scan::count() const {
  const BatchReader rows = read_without_columns();
  int64_t count = 0;
  while (const Batch batch = next_batch(*rows)) count += batch->num_rows();
  return count;
}

std::vector<ScanTask> Scan::plan() const {
  std::vector<ScanTask> tasks;
  plan([&](ScanTask&& task) { tasks.push_back(std::move(task)); });
  return tasks;
}

PlanSummary Scan::plan(const std::function<void(ScanTask&&)>& visit) const {
  return plan_with(*state_, std::nullopt, visit);
}

PlanSummary Scan::summary() const {
  return plan_with(*state_, kNoMetrics, [](ScanTask&&) {});
}

void with_binding(const Scan& scan, const std::function<void(const BoundScan&)>& work) {
  use(Scan::State::of(scan), work);
}

Scan with_memory(const Scan& scan, int64_t memory_bytes) {
  auto state = std::make_shared<Scan::State>(Scan::State::of(scan));
  state->bound.table.runtime.memory_bytes = memory_bytes;
  return Scan(std::move(state));
}

}  // namespace bergy
