#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/runtime.h"
#include "base/text.h"
#include "simulation/scheduler.h"

// What every part of one seed's run shares: chance, processes, faults and the trace.
namespace bergy::simulation {

inline constexpr int64_t kMillisecond = 1000;
inline constexpr int64_t kSecond = 1000 * kMillisecond;
inline constexpr int64_t kMinute = 60 * kSecond;

// Uses none of the standard distributions, whose results differ between libraries.
class Chance {
 public:
  explicit Chance(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % limit); }
  int64_t between(int64_t least, int64_t most) { return least + below(most - least + 1); }
  // Never for 0.
  bool one_in(int64_t odds) { return odds > 0 && below(odds) == 0; }
  template <typename T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

enum class Fault : uint8_t { Disk, Database, Network, Stall, ClockStep, Crash, PowerCut };
inline constexpr auto kFaultNames = std::to_array<std::string_view>(
    {"disk", "database", "network", "stall", "clock step", "crash", "power cut"});

// What was exercised, so that a run which tests nothing shows.
struct Tally {
  int64_t seeds = 0;
  int64_t steps = 0;
  int64_t commits = 0;
  int64_t acknowledged = 0;
  int64_t refused = 0;
  int64_t unknown = 0;
  std::array<int64_t, kFaultNames.size()> faults{};

  Tally& operator+=(const Tally& other);
};

// A client or a server. After a crash its fibers run on until they have unwound, but every step of
// theirs fails and has no effect.
struct Process {
  std::string name;
  bool is_alive = true;
  int64_t skew_ms = 0;
  std::shared_ptr<Cancellation> cancellation = std::make_shared<Cancellation>();
};

enum class Detail : uint8_t { None, Events, Steps };

class Checker;
class DatabaseServer;
class Disk;
class Network;

struct World {
  World(uint64_t seed, Detail detail);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  uint64_t seed;
  Detail detail;
  Chance chance;
  // For each fault: one chance in this many, or none for 0.
  std::array<int64_t, kFaultNames.size()> odds{};
  int64_t most_skew_ms = 0;
  Tally tally{.seeds = 1};
  std::vector<std::shared_ptr<Process>> processes;

  std::unique_ptr<Disk> disk;
  std::unique_ptr<DatabaseServer> database;
  std::unique_ptr<Network> network;
  std::unique_ptr<Checker> checker;
};

// The one that exists.
World& world();
inline Chance& chance() { return world().chance; }

// Makes the running fiber work for a new process.
void start_process(std::string name);
// For the running process.
Runtime make_runtime();
// Runs jobs on new fibers of the process that submits them.
std::shared_ptr<Executor> fiber_executor(int concurrency);
int64_t true_time_ms();

// Comes before anything that a process does to the outside. Time passes, others run, and the
// process may crash. False if it is dead.
bool step(std::string_view action, std::string_view object = "");
bool is_alive();
// Whether the running process meets this fault now.
bool strikes(Fault fault);

// While it lasts, the running fiber is the simulator's: it takes no time and meets no fault.
class Unobserved {
 public:
  Unobserved() : process_(std::exchange(running_process(), nullptr)) {}
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  ~Unobserved() { running_process() = std::move(process_); }

 private:
  std::shared_ptr<Process> process_;
};

void print_line(std::string_view text);

template <typename... Args>
void trace(std::format_string<const Args&...> pattern, const Args&... args) {
  if (world().detail != Detail::None) print_line(format_text(pattern, args...));
}

// Prints the seed and the broken promise, and ends the program.
[[noreturn]] void report_violation(std::string_view text);

template <typename... Args>
[[noreturn]] void violation(std::format_string<const Args&...> pattern, const Args&... args) {
  report_violation(format_text(pattern, args...));
}

}  // namespace bergy::simulation
