#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "io/file_io.h"
#include "io/remote/io_job.h"

namespace bergy {

// Closes files on the I/O threads, many at a time, since closing a remote file is what sends it.
// Safe to call from any thread. Destruction drops the files whose turn has not come.
class FileCloser {
 public:
  explicit FileCloser(Runtime runtime);

  // Waits while too many are under way. May throw the failure of an earlier file.
  void add(std::unique_ptr<OutputFile> file);
  // On return every file is closed. Call it after the last `add` has returned.
  void finish();

 private:
  // Null if at most `left` are under way.
  std::unique_ptr<IoJob> take_oldest(size_t left);

  Runtime runtime_;
  std::shared_ptr<IoBudget> budget_;
  std::mutex mutex_;
  std::deque<std::unique_ptr<IoJob>> closing_;
};

}  // namespace bergy
