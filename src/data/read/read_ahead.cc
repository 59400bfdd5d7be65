#include "data/read/read_ahead.h"

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>

#include <arrow/util/byte_size.h>

namespace bergy {
namespace {

// Below this, reading goes further ahead than one split for each thread: small files need it.
constexpr int64_t kSmallBacklogBytes = 16 << 20;
constexpr int kSmallSplitsPerThread = 8;

// A file that is yet to be opened, or one of the splits that then take its place.
struct Slot {
  std::optional<size_t> file;
  Split split;
  std::deque<std::pair<Batch, int64_t>> ready;  // With their sizes.
  bool started = false;
  bool busy = false;
  bool done = false;
  std::exception_ptr failure;
};
using Slots = std::list<Slot>;

// Work goes in steps, each an opening or a batch. Helpers never wait: they leave when no step is
// allowed, and are submitted again when one is.
class Pipeline : public std::enable_shared_from_this<Pipeline> {
 public:
  Pipeline(Runtime runtime, ReadAheadPlan plan)
      : runtime_(std::move(runtime)),
        plan_(std::move(plan)),
        threads_(runtime_.executor->concurrency()),
        wants_help_(!plan_.start_slowly) {}

  Batch next() {
    std::unique_lock lock(mutex_);
    while (true) {
      runtime_.cancellation->check();
      if (slots_.empty() && next_file_ == plan_.files) return nullptr;
      if (!slots_.empty() && !slots_.front().ready.empty()) return take_batch(lock);
      if (!slots_.empty() && slots_.front().done) {
        if (slots_.front().failure) std::rethrow_exception(slots_.front().failure);
        slots_.pop_front();
      } else if (const auto slot = choose(); slot != slots_.end()) {
        step(slot, lock);
      } else {
        stepped_.wait(lock);
      }
    }
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    stepped_.wait(lock, [&] { return steps_running_ == 0; });
    slots_.clear();
    plan_ = {};
  }

 private:
  Batch take_batch(std::unique_lock<std::mutex>& lock) {
    auto [batch, bytes] = std::move(slots_.front().ready.front());
    slots_.front().ready.pop_front();
    held_bytes_ -= bytes;
    ready_bytes_ -= bytes;
    if (std::exchange(wants_help_, true)) call_helper(lock);
    return std::move(batch);
  }

  Slots::iterator choose_opening() {
    auto slot = slots_.begin();
    for (int place = 0; wants_help_ && place < plan_.open_ahead; ++place, ++slot) {
      if (slot == slots_.end()) {
        if (next_file_ == plan_.files) break;
        slot = slots_.insert(slot, Slot{.file = next_file_++});
      }
      if (slot->failure) break;
      if (slot->file && !slot->started) return slot;
    }
    return slots_.end();
  }

  // The earliest slot that may take a step.
  Slots::iterator choose() {
    if (stopped_) return slots_.end();
    if (const auto opening = choose_opening(); opening != slots_.end()) return opening;
    const int reach =
        held_bytes_ < kSmallBacklogBytes ? threads_ * kSmallSplitsPerThread : threads_ + 1;
    auto slot = slots_.begin();
    for (int place = 0; place < reach; ++place, ++slot) {
      if (slot == slots_.end()) {
        if (next_file_ == plan_.files) break;
        slot = slots_.insert(slot, Slot{.file = next_file_++});
      }
      if (slot->failure) break;
      if (slot->busy || slot->done) continue;
      const int64_t needed = held_bytes_ + (slot->started ? 0 : slot->split.working_bytes);
      // The first slot must go on even if later ones hold the whole budget.
      const bool is_awaited = place == 0 && slot->ready.size() < 2;
      // A slow consumer, such as a writer, leaves batches waiting up to their limit all the time.
      const bool has_room =
          needed < runtime_.memory_bytes / 2 && ready_bytes_ < runtime_.memory_bytes / 4;
      return is_awaited || has_room ? slot : slots_.end();
    }
    return slots_.end();
  }

  void step(Slots::iterator slot, std::unique_lock<std::mutex>& lock) {
    slot->busy = true;
    ++steps_running_;
    if (!std::exchange(slot->started, true)) held_bytes_ += slot->split.working_bytes;
    if (wants_help_) call_helper(lock);

    lock.unlock();
    Slots opened;
    Batch batch;
    std::exception_ptr failure;
    try {
      runtime_.cancellation->check();
      if (slot->file) {
        for (Split& split : plan_.open(*slot->file)) opened.push_back({.split = std::move(split)});
      } else {
        batch = slot->split.next();
      }
    } catch (...) {
      failure = std::current_exception();
    }
    if (!batch) slot->split.next = nullptr;
    const int64_t bytes = batch ? arrow::util::TotalBufferSize(*batch) : 0;
    lock.lock();

    slot->busy = false;
    if (!batch) {
      held_bytes_ -= slot->split.working_bytes;
      slot->done = true;
      slot->failure = std::move(failure);
      slots_.splice(slot, opened);
      if (!slot->failure && slot->ready.empty()) slots_.erase(slot);
    } else if (batch->num_rows() > 0) {
      held_bytes_ += bytes;
      ready_bytes_ += bytes;
      slot->ready.emplace_back(std::move(batch), bytes);
    }
    --steps_running_;
    stepped_.notify_all();
  }

  // One at a time: each helper calls the next as it takes a step.
  void call_helper(std::unique_lock<std::mutex>& lock) {
    if (helpers_ + 1 >= threads_ || choose() == slots_.end()) return;
    ++helpers_;
    lock.unlock();
    runtime_.executor->submit([pipeline = shared_from_this()] { pipeline->help(); });
    lock.lock();
  }

  void help() {
    std::unique_lock lock(mutex_);
    for (auto slot = choose(); slot != slots_.end(); slot = choose()) step(slot, lock);
    --helpers_;
  }

  Runtime runtime_;
  ReadAheadPlan plan_;
  int threads_;

  std::mutex mutex_;
  std::condition_variable stepped_;
  Slots slots_;
  size_t next_file_ = 0;
  int64_t held_bytes_ = 0;
  int64_t ready_bytes_ = 0;  // The part of it that is in batches.
  int helpers_ = 0;
  int steps_running_ = 0;
  bool wants_help_;
  bool stopped_ = false;
};

}  // namespace

std::move_only_function<Batch()> read_ahead(Runtime runtime, ReadAheadPlan plan) {
  auto pipeline = std::make_shared<Pipeline>(std::move(runtime), std::move(plan));
  std::unique_ptr<Pipeline, decltype([](Pipeline* running) { running->stop(); })> stopper(
      pipeline.get());
  // A pair, so that the stopper is destroyed first.
  return
      [owner = std::pair(std::move(pipeline), std::move(stopper))] { return owner.first->next(); };
}

}  // namespace bergy
