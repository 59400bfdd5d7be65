#include "table/sample.h"

#include "data/arrow_types.h"
#include "data/scan_reader.h"

namespace bergy {
namespace {

// Files that are read together share their deletes.
constexpr size_t kMaxFilesAtOnce = 64;

// Leaves the plan, which has no other way to stop.
struct Finished {
  SampleEnd end;
};

class Sampler {
 public:
  Sampler(const TableContext& table, const SampleRequest& request,
          const std::function<void(std::span<const Value>)>& visit)
      : table_(table), request_(request), visit_(visit), missing_(request.rows) {}

  void add(ScanTask&& task) {
    if (files_ >= request_.max_files || stored_rows_ >= request_.max_stored_rows) {
      read_waiting();
      throw Finished{SampleEnd::GaveUp};
    }
    ++files_;
    stored_rows_ += std::clamp<int64_t>(task.file.record_count, 0, request_.max_stored_rows);
    waiting_.push_back(std::move(task));
    if (waiting_.size() < at_once_) return;
    read_waiting();
    at_once_ = std::min(2 * at_once_, kMaxFilesAtOnce);
  }

  // One row more than is missing tells whether there are more.
  void read_waiting() {
    if (waiting_.empty()) return;
    const BatchReader rows = read_tasks(
        table_, {.projection = request_.columns, .filter = request_.filter, .limit = missing_ + 1},
        std::exchange(waiting_, {}));
    while (const Batch batch = next_batch(*rows)) {
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        if (missing_-- == 0) throw Finished{SampleEnd::MoreRows};
        visit_(values_at(*batch, row));
      }
    }
  }

 private:
  std::vector<Value> values_at(const arrow::RecordBatch& batch, int64_t row) const {
    std::vector<Value> values;
    for (int column = 0; column < batch.num_columns(); ++column) {
      values.push_back(value_at(request_.columns.fields[column].type, *batch.column(column), row));
    }
    return values;
  }

  const TableContext& table_;
  const SampleRequest& request_;
  const std::function<void(std::span<const Value>)>& visit_;
  int64_t missing_;
  int64_t files_ = 0;
  int64_t stored_rows_ = 0;
  size_t at_once_ = 1;
  std::vector<ScanTask> waiting_;
};

}  // namespace

SampleEnd sample_rows(const TableContext& table, const SampleRequest& request,
                      const std::function<void(std::span<const Value>)>& visit) {
  Sampler sampler(table, request, visit);
  try {
    plan_scan(table, {request.snapshot, request.filter, field_ids_of(request.filter)},
              [&](ScanTask&& task) { sampler.add(std::move(task)); });
    sampler.read_waiting();
    return SampleEnd::NoMoreRows;
  } catch (const Finished& finished) {
    return finished.end;
  }
}

}  // namespace bergy
