#include "table/rows/spool.h"

#include "data/write/batches.h"

namespace bergy {

Spool::Spool(std::shared_ptr<arrow::Schema> schema, int64_t memory_bytes, size_t runs)
    : schema_(std::move(schema)), free_bytes_(memory_bytes), runs_(runs), file_(schema_) {}

void Spool::append(const Batch& batch, size_t run) {
  if (batch->num_rows() == 0) return;
  constexpr int64_t kBytesPerArray = 256;
  free_bytes_ -= byte_size(*batch) + (kBytesPerArray * batch->num_columns());
  Run& target = runs_[run];
  if (free_bytes_ >= 0) {
    target.held.push_back(batch);
  } else {
    file_.append(target.spilled ? *target.spilled : target.spilled.emplace(), *batch);
  }
  rows_ += batch->num_rows();
}

BatchReader Spool::read(size_t run) const {
  const Run& source = runs_[run];
  return make_reader(schema_,
                     [&held = source.held, next = size_t{0},
                      rest = source.spilled ? file_.read(*source.spilled) : nullptr]() mutable {
                       if (next < held.size()) return held[next++];
                       return rest ? next_batch(*rest) : nullptr;
                     });
}

Runtime share_of(Runtime runtime, int64_t parts) {
  runtime.memory_bytes /= parts;
  return runtime;
}

}  // namespace bergy
