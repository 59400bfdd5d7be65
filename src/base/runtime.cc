#include "base/runtime.h"

#include <sys/random.h>

#include <mutex>
#include <random>
#include <thread>

#include "base/error.h"

namespace bergy {
namespace {

class SystemClock final : public Clock {
 public:
  int64_t now_ms() override {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  }
  void sleep(std::chrono::milliseconds duration) override { std::this_thread::sleep_for(duration); }
};

// Keeps no state, so a forked child never repeats its parent's file names or snapshot ids.
class SystemRandom final : public Random {
 public:
  uint64_t next() override {
    uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0) fail(ErrorKind::Io, "the system gave no random bytes");
    return bits;
  }
};

class SeededRandom final : public Random {
 public:
  explicit SeededRandom(uint64_t seed) : engine_(seed) {}
  uint64_t next() override {
    const std::scoped_lock lock(mutex_);
    return engine_();
  }

 private:
  std::mutex mutex_;
  std::mt19937_64 engine_;
};

}  // namespace

void Cancellation::check() const {
  if (requested()) fail(ErrorKind::Cancelled, "cancelled");
}

std::shared_ptr<Clock> system_clock() { return std::make_shared<SystemClock>(); }
std::shared_ptr<Random> system_random() { return std::make_shared<SystemRandom>(); }
std::shared_ptr<Random> seeded_random(uint64_t seed) {
  return std::make_shared<SeededRandom>(seed);
}

}  // namespace bergy
