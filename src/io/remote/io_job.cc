#include "io/remote/io_job.h"

#include <unistd.h>

#include <condition_variable>
#include <exception>

namespace bergy {

struct IoJobState {
  enum class Stage { Waiting, Running, Done };

  int64_t bytes = 0;
  Runtime runtime;
  IoJob::Work work;
  std::shared_ptr<Cancellation> abandoned = std::make_shared<Cancellation>();

  // Guarded by the budget's mutex.
  bool is_admitted = false;
  bool is_released = false;

  std::mutex mutex;
  std::condition_variable finished;
  Stage stage = Stage::Waiting;
  pid_t runner = 0;
  std::exception_ptr failure;

  // A forked child has none of its parent's threads, and so does their work again.
  bool is_running() const { return stage == Stage::Running && runner == getpid(); }

  void run_unless_begun(std::shared_ptr<Cancellation> cancellation) {
    std::unique_lock lock(mutex);
    if (stage == Stage::Done || is_running()) return;
    stage = Stage::Running;
    runner = getpid();
    lock.unlock();
    std::exception_ptr thrown;
    try {
      Runtime own = runtime;
      own.cancellation = std::move(cancellation);
      work(own);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    failure = std::move(thrown);
    stage = Stage::Done;
    finished.notify_all();
  }
};

namespace {

constexpr int kIoThreads = 64;
constexpr std::chrono::milliseconds kCancellationPoll{50};

}  // namespace

// Pools are never destroyed: a forked child could not join its parent's threads.
std::shared_ptr<Executor> io_threads() {
  struct Pool {
    pid_t process;
    std::shared_ptr<Executor> threads;
    const Pool* parents;
  };
  static std::mutex mutex;
  static const Pool* pool = nullptr;
  const std::scoped_lock lock(mutex);
  if (pool == nullptr || pool->process != getpid()) {
    pool = new Pool(getpid(), make_thread_pool(kIoThreads), pool);
  }
  return pool->threads;
}

bool IoBudget::enqueue(const std::shared_ptr<IoJobState>& job) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(job);
  admit();
  return job->is_admitted;
}

void IoBudget::release(IoJobState& job) {
  const std::scoped_lock lock(mutex_);
  job.is_released = true;
  if (job.is_admitted) held_ -= job.bytes;
  admit();
}

void IoBudget::admit() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const std::shared_ptr<IoJobState>& job = waiting_.front();
    if (job->is_released) continue;
    if (held_ > 0 && held_ + job->bytes > limit_) return;
    held_ += job->bytes;
    job->is_admitted = true;
    io_threads()->submit([job] { job->run_unless_begun(job->abandoned); });
  }
}

IoJob::IoJob(std::shared_ptr<IoBudget> budget, int64_t bytes, Runtime runtime, Work work)
    : budget_(std::move(budget)),
      state_(std::make_shared<IoJobState>(bytes, std::move(runtime), std::move(work))) {}

IoJob::~IoJob() {
  state_->abandoned->request();
  {
    std::unique_lock lock(state_->mutex);
    state_->finished.wait(lock, [&] { return !state_->is_running(); });
    state_->stage = IoJobState::Stage::Done;
    // An I/O thread may be the last to hold the state, and must not be left to free what it uses.
    state_->work = nullptr;
  }
  budget_->release(*state_);
}

bool IoJob::start() { return budget_->enqueue(state_); }

void IoJob::wait() {
  state_->run_unless_begun(state_->runtime.cancellation);
  std::unique_lock lock(state_->mutex);
  while (
      !state_->finished.wait_for(lock, kCancellationPoll, [&] { return !state_->is_running(); })) {
    state_->runtime.cancellation->check();
  }
  if (state_->failure) std::rethrow_exception(state_->failure);
}

bool IoJob::has_failed() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->failure != nullptr;
}

}  // namespace bergy
