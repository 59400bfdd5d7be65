#include "data/write/background_job.h"

#include <mutex>
#include <utility>

namespace bergy {

struct BackgroundJob::Job {
  std::mutex running;
  std::function<void()> work;  // Empty once taken.
  std::exception_ptr failure;

  void run() noexcept {
    const std::scoped_lock lock(running);
    try {
      if (work) std::exchange(work, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
  }
};

BackgroundJob::~BackgroundJob() {
  if (!job_) return;
  const std::scoped_lock lock(job_->running);
  job_->work = nullptr;
}

void BackgroundJob::start(std::function<void()> work) {
  wait();
  if (executor_->concurrency() == 1) return work();
  job_ = std::make_shared<Job>();
  job_->work = std::move(work);
  executor_->submit([job = job_] { job->run(); });
}

void BackgroundJob::wait() {
  if (!job_) return;
  const std::shared_ptr<Job> job = std::exchange(job_, nullptr);
  job->run();
  if (job->failure) std::rethrow_exception(job->failure);
}

}  // namespace bergy
