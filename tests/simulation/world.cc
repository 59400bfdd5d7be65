#include "simulation/world.h"

#include <cstdio>
#include <cstdlib>

#include "base/uuid.h"
#include "simulation/checker.h"
#include "simulation/database.h"
#include "simulation/disk.h"
#include "simulation/network.h"

namespace bergy::simulation {
namespace {

constexpr int64_t kStartMs = 1'767'225'600'000;  // 2026-01-01
constexpr int64_t kMostSteps = 2'000'000;

World* current_world = nullptr;

class ProcessClock final : public Clock {
 public:
  explicit ProcessClock(std::shared_ptr<Process> process) : process_(std::move(process)) {}
  int64_t now_ms() override { return true_time_ms() + (process_ ? process_->skew_ms : 0); }
  void sleep(std::chrono::milliseconds duration) override {
    sleep_us(duration.count() * kMillisecond);
  }

 private:
  std::shared_ptr<Process> process_;
};

class SharedChance final : public Random {
 public:
  uint64_t next() override { return chance().bits(); }
};

class FiberExecutor final : public Executor {
 public:
  explicit FiberExecutor(int concurrency) : concurrency_(concurrency) {}
  int concurrency() const override { return concurrency_; }
  void submit(std::function<void()> job) override {
    // The simulator's own work must not be interleaved, and whoever waits for a job can do it.
    if (running_process()) spawn(running_process(), chance().below(200), std::move(job));
  }

 private:
  int concurrency_;
};

int64_t random_skew_ms() { return chance().between(-world().most_skew_ms, world().most_skew_ms); }

void kill(Process& process) {
  process.is_alive = false;
  process.cancellation->request();
  wake_all(&process);
}

void disturb(Process& process) {
  if (strikes(Fault::Stall)) {
    const int64_t duration =
        chance().below(chance().among({20 * kMillisecond, 300 * kMillisecond, 8 * kSecond}));
    trace("! stalls for {} ms", duration / kMillisecond);
    sleep_us(duration);
  }
  if (strikes(Fault::ClockStep)) {
    process.skew_ms = random_skew_ms();
    trace("! its clock is now off by {} ms", process.skew_ms);
  }
  if (strikes(Fault::Crash)) {
    trace("! crashes");
    kill(process);
  }
  if (strikes(Fault::PowerCut)) {
    trace("! the power fails: every process dies, and what was not synced may be lost");
    for (const auto& each : world().processes) kill(*each);
    world().disk->cut_power();
    world().checker->check_stored_rows();
  }
}

// Without the warehouse's prefix, and with the first digits for each UUID.
std::string shortened(std::string_view text) {
  constexpr size_t kUuidLength = 36;
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("file://")) text.remove_prefix(7);
    if (text.starts_with(kWarehouse)) text.remove_prefix(kWarehouse.size());
    const bool is_uuid = parse_uuid(text.substr(0, kUuidLength)).has_value();
    result += text.substr(0, is_uuid ? 6 : 1);
    text.remove_prefix(std::min(is_uuid ? kUuidLength : 1, text.size()));
  }
  std::ranges::replace(result, '\n', ' ');
  return result;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  seeds += other.seeds;
  steps += other.steps;
  commits += other.commits;
  acknowledged += other.acknowledged;
  refused += other.refused;
  unknown += other.unknown;
  for (size_t i = 0; i < faults.size(); ++i) faults[i] += other.faults[i];
  return *this;
}

World::World(uint64_t seed, Detail detail) : seed(seed), detail(detail), chance(seed) {
  current_world = this;
  disk = std::make_unique<Disk>();
  database = std::make_unique<DatabaseServer>();
  network = std::make_unique<Network>();
  checker = std::make_unique<Checker>();
}

World::~World() { current_world = nullptr; }

World& world() { return *current_world; }

void start_process(std::string name) {
  running_process() = std::make_shared<Process>(std::move(name), true, random_skew_ms());
  world().processes.push_back(running_process());
  trace("starts, with its clock off by {} ms", running_process()->skew_ms);
}

Runtime make_runtime() {
  const std::shared_ptr<Process>& process = running_process();
  return {.clock = std::make_shared<ProcessClock>(process),
          .random = std::make_shared<SharedChance>(),
          .executor = fiber_executor(process ? chance().among({1, 1, 3}) : 1),
          .cancellation = process ? process->cancellation : std::make_shared<Cancellation>()};
}

std::shared_ptr<Executor> fiber_executor(int concurrency) {
  return std::make_shared<FiberExecutor>(concurrency);
}

int64_t true_time_ms() { return kStartMs + (now_us() / kMillisecond); }

bool step(std::string_view action, std::string_view object) {
  Process* const process = running_process().get();
  if (process == nullptr) return true;
  if (++world().tally.steps > kMostSteps) violation("no end after {} steps", kMostSteps);
  if (!process->is_alive) return false;
  sleep_us(chance().below(300));
  disturb(*process);
  if (process->is_alive && world().detail == Detail::Steps) trace("    {} {}", action, object);
  return process->is_alive;
}

bool is_alive() { return !running_process() || running_process()->is_alive; }

bool strikes(Fault fault) {
  const auto index = std::to_underlying(fault);
  if (!running_process() || !is_alive() || !chance().one_in(world().odds[index])) return false;
  ++world().tally.faults[index];
  return true;
}

void print_line(std::string_view text) {
  const bool has_process = is_in_fiber() && running_process();
  const std::string line =
      format_text("{:6}.{:06} {:9} {}\n", now_us() / kSecond, now_us() % kSecond,
                  has_process ? running_process()->name : "", shortened(text));
  std::fputs(line.c_str(), stdout);
}

void report_violation(std::string_view text) {
  std::fputs(format_text("seed {} fails: {}\n", world().seed, shortened(text)).c_str(), stdout);
  std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace bergy::simulation
