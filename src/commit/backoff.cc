#include "commit/backoff.h"

#include <algorithm>
#include <limits>

namespace bergy {
namespace {

// Far below Java's defaults of 100 ms and a minute: a commit takes milliseconds here, and a writer
// that sleeps long is starved by those that have not lost yet.
constexpr int64_t kMinWaitMs = 10;
constexpr int64_t kMaxWaitMs = 1000;
constexpr int64_t kTimeoutMs = int64_t{30} * 60 * 1000;
constexpr int64_t kCancellationPollMs = 50;

}  // namespace

Backoff::Backoff(const Properties& properties, Runtime runtime)
    : runtime_(std::move(runtime)),
      max_retries_(integer_property(properties, "commit.retry.num-retries",
                                    std::numeric_limits<int64_t>::max())),
      ceiling_ms_(std::clamp<int64_t>(
          integer_property(properties, "commit.retry.min-wait-ms", kMinWaitMs), 0, kTimeoutMs)),
      timeout_ms_(integer_property(properties, "commit.retry.total-timeout-ms", kTimeoutMs)),
      started_ms_(runtime_.clock->now_ms()) {
  max_wait_ms_ = std::clamp<int64_t>(
      integer_property(properties, "commit.retry.max-wait-ms", std::max(kMaxWaitMs, ceiling_ms_)),
      0, kTimeoutMs);
}

bool Backoff::wait() {
  if (retries_ >= max_retries_ || runtime_.clock->now_ms() - started_ms_ >= timeout_ms_) {
    return false;
  }
  ++retries_;
  // Anywhere in the upper half of a doubling window, so that rivals fall out of step.
  ceiling_ms_ = std::min(std::max<int64_t>(ceiling_ms_, 1) * 2, max_wait_ms_);
  const auto jitter = static_cast<int64_t>(runtime_.random->next() % ((ceiling_ms_ / 2) + 1));
  for (int64_t left = ceiling_ms_ - jitter; left > 0; left -= kCancellationPollMs) {
    if (runtime_.cancellation->requested()) break;
    runtime_.clock->sleep(std::chrono::milliseconds(std::min(left, kCancellationPollMs)));
  }
  return !runtime_.cancellation->requested();
}

}  // namespace bergy
