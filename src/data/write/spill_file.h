#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "data/arrow_status.h"

namespace bergy {

// Holds batches that do not fit in memory, in the system's temporary folder. The file is made on
// first use and has no name, so it vanishes with the process however that ends.
// Safe to use from several threads, each with runs of its own.
class SpillFile {
 public:
  // A sequence of batches. They are linked on disk, so a run of any length costs no memory.
  struct Run {
    int64_t last_offset = -1;
  };

  explicit SpillFile(std::shared_ptr<arrow::Schema> schema) : schema_(std::move(schema)) {}
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  void append(Run& run, const arrow::RecordBatch& batch);
  // The stream must not outlive this file.
  BatchReader read(Run run) const;

 private:
  void write_at(int64_t offset, const void* bytes, int64_t size) const;
  void read_at(int64_t offset, void* bytes, int64_t size) const;

  std::shared_ptr<arrow::Schema> schema_;
  std::once_flag opened_;
  int descriptor_ = -1;
  std::atomic<int64_t> size_ = 0;
};

}  // namespace bergy
