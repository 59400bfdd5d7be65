#include "simulation/scheduler.h"

#include <cxxabi.h>
#include <ucontext.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

namespace bergy::simulation {
namespace {

constexpr size_t kStackBytes = size_t{1} << 20;

// The Itanium ABI keeps this for each thread, and a fiber may sleep while it handles an exception.
struct ExceptionState {
  void* caught = nullptr;
  unsigned int uncaught = 0;
};

struct Fiber {
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
  ucontext_t context{};
  ExceptionState exceptions;
  std::shared_ptr<Process> process;
  std::function<void()> work;
};

struct Scheduler {
  ucontext_t home{};
  int64_t now_us = 0;
  // Equal keys keep the order in which they came.
  std::multimap<int64_t, Fiber*> due;
  std::multimap<const void*, Fiber*> waiting;
  std::vector<std::unique_ptr<Fiber>> all;
  std::vector<Fiber*> spare;
} scheduler;

// Libraries may have threads of their own, which are left alone.
thread_local Fiber* running = nullptr;

void swap_exceptions(ExceptionState& other) {
  void* const state = abi::__cxa_get_globals();
  const ExceptionState incoming = other;
  std::memcpy(static_cast<void*>(&other), state, sizeof other);
  std::memcpy(state, &incoming, sizeof incoming);
}

void suspend() {
  const int saved = errno;
  swapcontext(&running->context, &scheduler.home);
  errno = saved;
}

void work_forever() {
  while (true) {
    std::exchange(running->work, nullptr)();
    running->process.reset();
    scheduler.spare.push_back(running);
    suspend();
  }
}

void add_spare_fiber() {
  Fiber& fiber = *scheduler.all.emplace_back(std::make_unique<Fiber>());
  scheduler.spare.push_back(&fiber);
  getcontext(&fiber.context);
  fiber.context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_size = kStackBytes};
  makecontext(&fiber.context, work_forever, 0);
}

}  // namespace

bool run_fibers(std::function<void()> first) {
  spawn(nullptr, 0, std::move(first));
  while (!scheduler.due.empty()) {
    std::tie(scheduler.now_us, running) = *scheduler.due.begin();
    scheduler.due.erase(scheduler.due.begin());
    swap_exceptions(running->exceptions);
    swapcontext(&scheduler.home, &running->context);
    swap_exceptions(running->exceptions);
  }
  running = nullptr;
  scheduler.now_us = 0;
  return scheduler.waiting.empty();
}

void spawn(std::shared_ptr<Process> process, int64_t delay_us, std::function<void()> work) {
  if (scheduler.spare.empty()) add_spare_fiber();
  Fiber* fiber = scheduler.spare.back();
  scheduler.spare.pop_back();
  fiber->process = std::move(process);
  fiber->work = std::move(work);
  scheduler.due.emplace(scheduler.now_us + delay_us, fiber);
}

bool is_in_fiber() { return running != nullptr; }

std::shared_ptr<Process>& running_process() { return running->process; }

int64_t now_us() { return scheduler.now_us; }

void sleep_us(int64_t duration) {
  const int64_t until = scheduler.now_us + duration;
  if (scheduler.due.empty() || until < scheduler.due.begin()->first) {
    scheduler.now_us = until;
    return;
  }
  scheduler.due.emplace(until, running);
  suspend();
}

void wait_for(const void* event) {
  scheduler.waiting.emplace(event, running);
  suspend();
}

void wake_all(const void* event) {
  const auto [first, last] = scheduler.waiting.equal_range(event);
  for (auto one = first; one != last; ++one) scheduler.due.emplace(scheduler.now_us, one->second);
  scheduler.waiting.erase(first, last);
}

}  // namespace bergy::simulation
