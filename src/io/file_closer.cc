#include "io/file_closer.h"

#include <algorithm>

#include "io/prefetch.h"

namespace bergy {
namespace {

constexpr size_t kMaxClosing = 32;

}  // namespace

FileCloser::FileCloser(Runtime runtime)
    : runtime_(std::move(runtime)),
      budget_(std::make_shared<IoBudget>(runtime_.memory_bytes / 8)) {}

void FileCloser::add(std::unique_ptr<OutputFile> file) {
  const int64_t unsent = std::min(file->position(), kMaxRequestBytes);
  auto job = std::make_unique<IoJob>(
      budget_, unsent, runtime_,
      [closing = std::shared_ptr(std::move(file))](const Runtime&) { closing->close(); });
  const bool has_room = job->start();
  {
    const std::scoped_lock lock(mutex_);
    closing_.push_back(std::move(job));
  }
  if (const auto oldest = take_oldest(has_room ? kMaxClosing : 0)) oldest->wait();
}

void FileCloser::finish() {
  while (const auto oldest = take_oldest(0)) oldest->wait();
}

std::unique_ptr<IoJob> FileCloser::take_oldest(size_t left) {
  const std::scoped_lock lock(mutex_);
  if (closing_.size() <= left) return nullptr;
  std::unique_ptr<IoJob> oldest = std::move(closing_.front());
  closing_.pop_front();
  return oldest;
}

}  // namespace bergy
