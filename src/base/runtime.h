#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace bergy {

// Time, chance and threads are injected, so that a seeded test can drive the real code.
// Every implementation is safe to call from any thread.

class Clock {
 public:
  virtual ~Clock() = default;
  // Since the Unix epoch.
  virtual int64_t now_ms() = 0;
  virtual void sleep(std::chrono::milliseconds duration) = 0;
};

class Random {
 public:
  virtual ~Random() = default;
  virtual uint64_t next() = 0;
};

class Executor {
 public:
  virtual ~Executor() = default;
  // How many jobs are worth running at once, the caller's own included.
  virtual int concurrency() const = 0;
  // `job` must not throw. It may start late, so whoever waits for it must be able to do its work.
  virtual void submit(std::function<void()> job) = 0;
};

// A request to stop, which long work polls.
class Cancellation {
 public:
  // Safe in a signal handler.
  void request() noexcept { requested_ = true; }
  void reset() noexcept { requested_ = false; }
  bool requested() const noexcept { return requested_; }
  // Throws `Cancelled` once a stop was requested.
  void check() const;

 private:
  std::atomic<bool> requested_ = false;
};

std::shared_ptr<Clock> system_clock();
std::shared_ptr<Random> system_random();
std::shared_ptr<Random> seeded_random(uint64_t seed);
// Threads start on first use. 0 means one for each core.
std::shared_ptr<Executor> make_thread_pool(int threads);
// The process's pool, with a thread for each core.
std::shared_ptr<Executor> shared_thread_pool();

struct Runtime {
  std::shared_ptr<Clock> clock = system_clock();
  std::shared_ptr<Random> random = system_random();
  std::shared_ptr<Executor> executor = shared_thread_pool();
  std::shared_ptr<Cancellation> cancellation = std::make_shared<Cancellation>();
  // What one operation may hold before it spills to disk.
  int64_t memory_bytes = int64_t{1} << 30;
};

// Calls `work(0)` to `work(count - 1)` on the executor and the calling thread, and returns when all
// are done. Calls may nest. The first exception, or a cancellation, skips the calls not yet begun
// and is rethrown.
void parallel_for(const Runtime& runtime, size_t count, const std::function<void(size_t)>& work);

}  // namespace bergy
