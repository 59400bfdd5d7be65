#include "plan/ordered_loop.h"

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace bergy {
namespace {

// Helpers never wait, since the consumer may need their threads: one that finds nothing to begin
// leaves, and is submitted again when there is room. A late one never touches `produce`.
struct Pipeline {
  struct Result {
    bool ready = false;
    size_t weight = 0;
    std::exception_ptr failure;
  };

  const std::function<size_t(size_t)>& produce;
  size_t max_waiting;
  std::vector<Result> results;
  size_t next = 0;
  size_t waiting = 0;
  size_t running = 0;
  int helpers = 0;
  bool stopped = false;
  std::mutex mutex;
  std::condition_variable changed;

  bool can_begin() const { return !stopped && next < results.size() && waiting < max_waiting; }

  void produce_next(std::unique_lock<std::mutex>& lock) {
    const size_t index = next++;
    ++running;
    lock.unlock();
    Result result{.ready = true};
    try {
      result.weight = produce(index);
    } catch (...) {
      result.failure = std::current_exception();
    }
    lock.lock();
    --running;
    waiting += result.weight;
    if (result.failure) stopped = true;
    results[index] = std::move(result);
    changed.notify_all();
  }

  void help() {
    std::unique_lock lock(mutex);
    while (can_begin()) produce_next(lock);
    --helpers;
  }

  bool needs_helper(int concurrency) {
    const std::scoped_lock lock(mutex);
    if (!can_begin() || helpers + 1 >= concurrency || next + helpers + 1 >= results.size())
      return false;
    ++helpers;
    return true;
  }

  // Works on later results while it waits.
  void await(size_t index) {
    std::unique_lock lock(mutex);
    while (!results[index].ready) {
      if (next == index || can_begin()) {
        produce_next(lock);
      } else {
        changed.wait(lock);
      }
    }
    waiting -= results[index].weight;
    if (results[index].failure) std::rethrow_exception(std::exchange(results[index].failure, {}));
  }

  void stop() {
    std::unique_lock lock(mutex);
    stopped = true;
    changed.wait(lock, [&] { return running == 0; });
  }
};

}  // namespace

void ordered_loop(const Runtime& runtime, size_t count, size_t max_waiting,
                  const std::function<size_t(size_t)>& produce,
                  const std::function<void(size_t)>& consume) {
  const auto pipeline =
      std::make_shared<Pipeline>(produce, max_waiting, std::vector<Pipeline::Result>(count));
  const auto recruit = [&] {
    while (pipeline->needs_helper(runtime.executor->concurrency())) {
      runtime.executor->submit([pipeline] { pipeline->help(); });
    }
  };
  try {
    recruit();
    for (size_t i = 0; i < count; ++i) {
      runtime.cancellation->check();
      pipeline->await(i);
      recruit();
      consume(i);
    }
  } catch (...) {
    pipeline->stop();
    throw;
  }
}

}  // namespace bergy
