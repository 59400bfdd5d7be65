#pragma once

#include <functional>
#include <vector>

#include "base/runtime.h"
#include "data/read/file_request.h"

namespace bergy {

struct ReadAheadPlan {
  size_t files = 0;
  // Called once for each file, on any thread.
  std::function<std::vector<Split>(size_t file)> open;
  // Reads ahead only once a second batch is asked for, for a caller who may want just the first.
  bool start_slowly = false;
  // Opens files before reading any, until this many splits wait. Opening a remote file starts its
  // downloads.
  int open_ahead = 0;
};

// The batches of every split of every file, in order, less the empty ones; then null. The executor
// reads ahead within the memory budget, and the caller reads too rather than wait for it. A failure
// is thrown at its place in the order. Destruction waits for the batches under way, and no more.
std::move_only_function<Batch()> read_ahead(Runtime runtime, ReadAheadPlan plan);

}  // namespace bergy
