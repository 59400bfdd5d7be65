#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "base/runtime.h"

namespace bergy {

// The process's threads for waiting on the network, of which there are many more than cores.
std::shared_ptr<Executor> io_threads();

struct IoJobState;

// Bounds the bytes that jobs hold ahead of need. Jobs start in the order in which they came.
class IoBudget {
 public:
  explicit IoBudget(int64_t bytes) : limit_(bytes) {}

 private:
  friend class IoJob;
  bool enqueue(const std::shared_ptr<IoJobState>& job);
  void release(IoJobState& job);
  void admit();

  std::mutex mutex_;
  std::deque<std::shared_ptr<IoJobState>> waiting_;
  int64_t limit_;
  int64_t held_ = 0;
};

// Work that waits on the network. One of the process's I/O threads does it once the budget has room
// for its bytes, unless whoever needs it gets there first.
class IoJob {
 public:
  // The runtime that it is given has a cancellation of the job's own.
  using Work = std::function<void(const Runtime&)>;

  IoJob(std::shared_ptr<IoBudget> budget, int64_t bytes, Runtime runtime, Work work);
  // Cancels the work, waits until it has stopped, and gives its bytes back.
  ~IoJob();
  IoJob(const IoJob&) = delete;
  IoJob& operator=(const IoJob&) = delete;

  // Without this, the work is left to `wait`. False if it has to queue for room in the budget.
  bool start();
  // Throws what the work threw, or `Cancelled`. Several threads may wait.
  void wait();
  bool has_failed() const;

 private:
  std::shared_ptr<IoBudget> budget_;
  std::shared_ptr<IoJobState> state_;
};

}  // namespace bergy
