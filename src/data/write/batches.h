#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <arrow/type_fwd.h>

#include "base/runtime.h"
#include "data/arrow_status.h"

namespace bergy {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using ArrowType = std::shared_ptr<arrow::DataType>;

// What lies under an extension type; any other array as it is.
ArrayPtr storage_of(const ArrayPtr& array);

// A field of a struct, null wherever the struct is.
ArrayPtr child_of(const arrow::StructArray& parent, int index);

// The elements of the lists that are not null. Arrow's `Flatten` fails where there are none, if
// their type nests an extension type.
template <typename Lists>
ArrayPtr flatten(const Lists& lists, ErrorKind otherwise = ErrorKind::Internal) {
  for (int64_t row = 0; row < lists.length(); ++row) {
    if (lists.IsValid(row) && lists.value_length(row) > 0) {
      return value_or_throw(lists.Flatten(), otherwise);
    }
  }
  return lists.values()->Slice(0, 0);
}

// Of the rows themselves, whatever larger buffers they are a slice of.
int64_t byte_size(const arrow::RecordBatch& batch);

Batch concatenate(const std::vector<Batch>& batches);
Batch take_rows(const Runtime& runtime, const Batch& batch, std::span<const uint32_t> rows);
// Counts rows across `batches`, which it frees column by column.
Batch take_rows(const Runtime& runtime, std::vector<Batch> batches, std::span<const uint32_t> rows);

// Arrow's allocator keeps what was freed for a while, which would count against the budget too.
void return_free_memory();

// Visits `batch` in slices of about `bytes`, each of one row at least.
void for_each_slice(const Batch& batch, int64_t bytes,
                    const std::function<void(const Batch&)>& visit);

// Calls `work` for each of `count` parts of a batch of `rows` rows: in parallel, unless there is
// too little to share.
void for_each_column(const Runtime& runtime, int64_t rows, size_t count,
                     const std::function<void(size_t)>& work);

// The size of batch that spreads the cost of a call well, and of which `memory_bytes` holds many.
int64_t chunk_bytes_within(int64_t memory_bytes);

// Joins small batches and cuts large ones into chunks of about `chunk_bytes`, in order.
class Chunker {
 public:
  Chunker(int64_t chunk_bytes, std::function<void(const Batch&)> consume)
      : chunk_bytes_(chunk_bytes), consume_(std::move(consume)) {}

  void add(const Batch& batch);
  void flush();

 private:
  int64_t chunk_bytes_;
  std::function<void(const Batch&)> consume_;
  std::vector<Batch> batches_;
  int64_t bytes_ = 0;
};

}  // namespace bergy
