#pragma once

#include <functional>
#include <memory>

#include "base/runtime.h"

namespace bergy {

// Runs one job at a time beside the caller, which meanwhile prepares the next.
class BackgroundJob {
 public:
  explicit BackgroundJob(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {}
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;
  // Waits for a job that is running, and drops one that has not begun.
  ~BackgroundJob();

  // First waits for the job before.
  void start(std::function<void()> work);
  // Does the job itself if no thread has taken it. Throws what the job threw.
  void wait();

 private:
  struct Job;
  std::shared_ptr<Executor> executor_;
  std::shared_ptr<Job> job_;
};

}  // namespace bergy
