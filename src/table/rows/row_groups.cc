#include "table/rows/row_groups.h"

#include "data/write/batches.h"

namespace bergy {
namespace {

// Rows carry their key as a last column, so that it is made once.
std::shared_ptr<arrow::BinaryArray> carried_keys(const arrow::RecordBatch& batch) {
  return std::static_pointer_cast<arrow::BinaryArray>(batch.column(batch.num_columns() - 1));
}

}  // namespace

RowGroups::RowGroups(const Runtime& runtime, SortKeys keys)
    : keys_(std::move(keys)), sorter_(runtime, carried_keys) {}

void RowGroups::add(const Batch& batch) {
  if (batch->num_rows() == 0) return;
  sorter_.add(value_or_throw(batch->AddColumn(batch->num_columns(), "key", keys_(*batch))));
}

void RowGroups::finish(const std::function<void(std::span<const RowRef>)>& visit) {
  std::vector<RowRef> group;
  std::string key;
  sorter_.finish([&](const Batch& keyed) {
    const auto keys = carried_keys(*keyed);
    const Batch batch = value_or_throw(keyed->RemoveColumn(keyed->num_columns() - 1));
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      if (keys->GetView(row) != key) {
        if (!group.empty()) visit(group);
        group.clear();
        key = keys->GetView(row);
      }
      group.push_back({batch, row});
    }
  });
  if (!group.empty()) visit(group);
}

void RowCollector::add(const RowRef& row) {
  if (row.batch != batch_) {
    flush();
    batch_ = row.batch;
  }
  rows_.push_back(static_cast<uint32_t>(row.row));
}

void RowCollector::flush() {
  if (!rows_.empty()) consume_(take_rows(runtime_, batch_, std::exchange(rows_, {})));
}

}  // namespace bergy
