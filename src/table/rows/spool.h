#pragma once

#include <optional>
#include <vector>

#include "base/runtime.h"
#include "data/write/spill_file.h"

namespace bergy {

// Keeps batches of one schema to be read any number of times: in memory up to a budget, and the
// rest on disk. Once it is filled, several threads may read it.
class Spool {
 public:
  Spool(std::shared_ptr<arrow::Schema> schema, int64_t memory_bytes, size_t runs = 1);

  void append(const Batch& batch, size_t run = 0);
  // The stream must not outlive the spool.
  BatchReader read(size_t run = 0) const;
  // Of all runs.
  int64_t rows() const { return rows_; }

 private:
  struct Run {
    std::vector<Batch> held;
    std::optional<SpillFile::Run> spilled;
  };

  std::shared_ptr<arrow::Schema> schema_;
  int64_t free_bytes_;
  int64_t rows_ = 0;
  std::vector<Run> runs_;
  SpillFile file_;
};

// `runtime` with one of `parts` equal shares of its memory.
Runtime share_of(Runtime runtime, int64_t parts);

}  // namespace bergy
