#pragma once

#include <functional>
#include <span>

#include "data/sorter.h"

namespace bergy {

struct RowRef {
  Batch batch;
  int64_t row = 0;
};

// Brings rows with equal keys together, within the runtime's memory budget.
class RowGroups {
 public:
  RowGroups(const Runtime& runtime, SortKeys keys);

  void add(const Batch& batch);
  // Visits the groups in order of key, each with its rows in the order in which they came.
  void finish(const std::function<void(std::span<const RowRef>)>& visit);

 private:
  SortKeys keys_;
  Sorter sorter_;
};

// Turns rows that are picked one by one back into batches, in order.
class RowCollector {
 public:
  RowCollector(Runtime runtime, std::function<void(const Batch&)> consume)
      : runtime_(std::move(runtime)), consume_(std::move(consume)) {}

  void add(const RowRef& row);
  void flush();

 private:
  Runtime runtime_;
  std::function<void(const Batch&)> consume_;
  Batch batch_;
  std::vector<uint32_t> rows_;
};

}  // namespace bergy
