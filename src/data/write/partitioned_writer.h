#pragma once

#include <map>
#include <memory>
#include <vector>

#include "data/sorter.h"
#include "data/write/batches.h"
#include "data/write/rolling_writer.h"
#include "data/write/spill_file.h"

namespace bergy {

// Writes the rows of any number of partitions, in any order, to as few files as the target size
// allows. Rows wait in memory. Whenever that is full, a few partitions with enough for a good row
// group write it to a file that stays open, and the others spill.
class PartitionedWriter {
 public:
  // Each partition's rows are sorted by `sort_keys`, unless that is empty.
  PartitionedWriter(FileFactory& files, SortKeys sort_keys);

  void write(const Batch& chunk);
  std::vector<DataFile> finish();

 private:
  struct Slice {
    uint32_t chunk;
    uint32_t offset;
    uint32_t length;
  };

  // One partition's rows. The oldest are with `writer`, the next are `spilled`, the newest `held`.
  struct Backlog {
    const Partition* partition = nullptr;
    std::unique_ptr<RollingWriter> writer;
    SpillFile::Run spilled;
    std::vector<Slice> held;
    int64_t bytes = 0;  // Spilled and held.
    std::vector<DataFile> files;
  };

  // The newest chunks, which `join_small_slices` has yet to look at.
  struct Wave {
    size_t first_chunk = 0;
    int64_t bytes = 0;
    int64_t slices = 0;
  };

  void join_small_slices();
  void make_room();
  void release_held(Backlog& backlog, Chunker& chunker) const;
  void spill(Backlog& backlog, int64_t memory_bytes);
  // Hands over the rows that are not yet written, and forgets them.
  void drain(Backlog& backlog, int64_t memory_bytes,
             const std::function<void(const Batch&)>& consume);
  void write_out(Backlog& backlog, int64_t memory_bytes);
  // In parallel. `work` is told how much memory it may use.
  void for_each(std::vector<Backlog*> backlogs, const std::function<void(Backlog&, int64_t)>& work);

  FileFactory& files_;
  const Runtime& runtime_;
  SortKeys sort_keys_;
  SpillFile spill_file_;
  std::map<Partition, Backlog> backlogs_;
  std::vector<Batch> chunks_;
  int64_t held_bytes_ = 0;
  Wave wave_;
  int64_t open_writers_ = 0;
};

}  // namespace bergy
