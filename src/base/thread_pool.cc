#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/runtime.h"

namespace bergy {
namespace {

// Shared with the workers, because a job may drop the last reference to its own pool.
struct JobQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool closed = false;

  void serve() {
    while (true) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return closed || !jobs.empty(); });
      if (jobs.empty()) return;
      const std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job();
    }
  }
};

class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(int size) : size_(size) {}

  ~ThreadPool() override {
    {
      const std::scoped_lock lock(queue_->mutex);
      queue_->closed = true;
    }
    queue_->changed.notify_all();
    for (std::thread& worker : workers_) {
      worker.get_id() == std::this_thread::get_id() ? worker.detach() : worker.join();
    }
  }

  int concurrency() const override { return size_; }

  void submit(std::function<void()> job) override {
    {
      const std::scoped_lock lock(queue_->mutex);
      if (std::ssize(workers_) < size_) workers_.emplace_back([queue = queue_] { queue->serve(); });
      queue_->jobs.push_back(std::move(job));
    }
    queue_->changed.notify_one();
  }

 private:
  int size_;
  std::shared_ptr<JobQueue> queue_ = std::make_shared<JobQueue>();
  std::vector<std::thread> workers_;
};

// A helper that starts after the loop ended finds nothing to claim, and so never touches the
// caller's `work` or `cancellation`.
struct Loop {
  const std::function<void(size_t)>& work;
  const Cancellation& cancellation;
  size_t count;
  size_t next = 0;
  size_t running = 0;
  std::exception_ptr failure;
  std::mutex mutex;
  std::condition_variable idle;

  void take_part() {
    std::unique_lock lock(mutex);
    while (next < count && !failure) {
      const size_t index = next++;
      ++running;
      lock.unlock();
      std::exception_ptr thrown;
      try {
        cancellation.check();
        work(index);
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (!failure) failure = std::move(thrown);
      --running;
    }
    idle.notify_all();
  }
};

}  // namespace

std::shared_ptr<Executor> make_thread_pool(int threads) {
  if (threads <= 0) threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  return std::make_shared<ThreadPool>(threads);
}

std::shared_ptr<Executor> shared_thread_pool() {
  static const std::shared_ptr<Executor> pool = make_thread_pool(0);
  return pool;
}

void parallel_for(const Runtime& runtime, size_t count, const std::function<void(size_t)>& work) {
  const auto loop = std::make_shared<Loop>(work, *runtime.cancellation, count);
  const size_t threads = std::min<size_t>(count, runtime.executor->concurrency());
  try {
    for (size_t i = 1; i < threads; ++i) runtime.executor->submit([loop] { loop->take_part(); });
  } catch (...) {
    // A thread could not start. The helpers that did are using `work`, and must be waited for.
    const std::scoped_lock lock(loop->mutex);
    if (!loop->failure) loop->failure = std::current_exception();
  }
  loop->take_part();

  std::unique_lock lock(loop->mutex);
  loop->idle.wait(lock, [&] { return loop->running == 0; });
  if (loop->failure) std::rethrow_exception(loop->failure);
}

}  // namespace bergy
