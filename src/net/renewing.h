#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/runtime.h"

namespace bergy {

// A secret that is fetched on first use, and again shortly before its optional `expires_at_ms`.
// Safe to call from any thread.
template <typename Secret>
class Renewing {
 public:
  Renewing(std::function<Secret()> fetch, std::shared_ptr<Clock> clock)
      : fetch_(std::move(fetch)), clock_(std::move(clock)) {}

  Secret get() {
    const std::scoped_lock lock(mutex_);
    if (clock_->now_ms() >= fetch_at_ms_) fetch();
    if (failure_ && !is_valid()) throw Error(*failure_);
    return *secret_;
  }

  void forget_if(const std::function<bool(const Secret&)>& is_refused) {
    const std::scoped_lock lock(mutex_);
    if (secret_ && is_refused(*secret_)) fetch_at_ms_ = 0;
  }

 private:
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();
  static constexpr int64_t kMarginMs = int64_t{5} * 60 * 1000;
  // Threads that wait for a failing fetch share its failure and do not each repeat it.
  static constexpr int64_t kPauseMs = 2000;

  bool is_valid() const {
    return secret_ && clock_->now_ms() < secret_->expires_at_ms.value_or(kNever);
  }

  void fetch() {
    try {
      secret_ = fetch_();
      failure_.reset();
      const int64_t now = clock_->now_ms();
      const std::optional<int64_t> expiry = secret_->expires_at_ms;
      fetch_at_ms_ =
          !expiry ? kNever : std::max(*expiry - std::min(kMarginMs, (*expiry - now) / 2), now + 1);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      failure_ = error;
      fetch_at_ms_ = clock_->now_ms() + kPauseMs;
    }
  }

  std::function<Secret()> fetch_;
  std::shared_ptr<Clock> clock_;
  std::mutex mutex_;
  std::optional<Secret> secret_;
  std::optional<Error> failure_;
  int64_t fetch_at_ms_ = std::numeric_limits<int64_t>::min();
};

}  // namespace bergy
