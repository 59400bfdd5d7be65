#pragma once

#include <cstdint>
#include <optional>

#include "base/properties.h"
#include "base/runtime.h"

namespace bergy {

// Paces the retries of one commit by a table's `commit.retry.*` properties. Unless their number is
// set, retries go on until the total timeout.
class Backoff {
 public:
  Backoff(const Properties& properties, Runtime runtime);

  // Sleeps before the next try. False when there is to be none: the budget is spent, or the work
  // was cancelled.
  bool wait();
  int64_t tries() const { return retries_ + 1; }

 private:
  Runtime runtime_;
  int64_t max_retries_;
  int64_t max_wait_ms_;
  int64_t ceiling_ms_;
  int64_t timeout_ms_;
  int64_t started_ms_;
  int64_t retries_ = 0;
};

}  // namespace bergy
