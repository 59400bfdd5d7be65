#pragma once

#include <functional>
#include <memory>

#include "base/runtime.h"
#include "data/arrow_status.h"
#include "format/sort_order.h"

namespace bergy {

// Gives each row of a batch a key, never null, whose unsigned byte order is the order wanted.
// Called from several threads at once.
using SortKeys = std::function<std::shared_ptr<arrow::BinaryArray>(const arrow::RecordBatch&)>;

// For batches of `to_arrow(schema)`. Empty when the order has no fields, or cannot be followed:
// a transform is unknown or a source is gone.
SortKeys sort_keys_for(const SortOrder& order, const Schema& schema);

// Sorts any number of rows within the runtime's memory budget. Rows with equal keys keep their
// order.
class Sorter {
 public:
  Sorter(const Runtime& runtime, SortKeys keys);
  ~Sorter();

  // All batches have one schema, of the types that `to_arrow` gives.
  void add(const Batch& batch);
  void finish(const std::function<void(const Batch&)>& consume);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bergy
