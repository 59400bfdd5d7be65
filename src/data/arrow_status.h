#pragma once

#include <functional>
#include <memory>

#include <arrow/record_batch.h>
#include <arrow/result.h>

#include "base/error.h"

namespace bergy {

// An `Error` that crosses Arrow inside a status comes out again whole.
arrow::Status to_status(const Error& error);

// Throws the `Error` inside a failed status, else one of kind `otherwise` with Arrow's message.
void throw_if_failed(const arrow::Status& status, ErrorKind otherwise = ErrorKind::Internal);

template <typename T>
T value_or_throw(arrow::Result<T> result, ErrorKind otherwise = ErrorKind::Internal) {
  throw_if_failed(result.status(), otherwise);
  return std::move(result).ValueUnsafe();
}

using Batch = std::shared_ptr<arrow::RecordBatch>;
using BatchReader = std::shared_ptr<arrow::RecordBatchReader>;

// A stream of what `next` returns until it returns null. `next` may throw; the stream then stays
// failed. Closing the stream destroys `next`.
BatchReader make_reader(std::shared_ptr<arrow::Schema> schema,
                        std::move_only_function<Batch()> next);

// Null at the end.
Batch next_batch(arrow::RecordBatchReader& reader);

}  // namespace bergy
