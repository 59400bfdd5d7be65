// Runs seeds in worker processes, so that one which fails in any way can be named and run again.

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <span>

#include "simulation/scenario.h"

namespace bergy::simulation {
namespace {

constexpr std::string_view kUsage = R"(Usage: simulate [OPTION...]

  --seeds N     how many seeds to run (300)
  --first N     the first of them (1)
  --jobs N      how many to run at once (1)
  --trace       print what happens in each seed
  --steps       the same, with every system call and message
  --keep-going  name each seed that fails, rather than stop at the first and print its trace
)";

constexpr int64_t kMostJobs = 256;
// Of processor time. A seed takes milliseconds.
constexpr time_t kHangSeconds = 60;

struct Options {
  int64_t seeds = 300;
  int64_t first = 1;
  int64_t jobs = 1;
  Detail detail = Detail::None;
  bool keeps_going = false;
};

// In memory that the workers share.
struct Progress {
  struct Worker {
    int64_t seed = 0;
    Tally tally;
  };
  std::atomic<int64_t> seeds_taken = 0;
  std::array<Worker, kMostJobs> workers;
};

void print(std::FILE* to, std::string_view text) { std::fwrite(text.data(), 1, text.size(), to); }

[[noreturn]] void refuse(std::string_view why) {
  print(stderr, format_text("simulate: {}\n\n{}", why, kUsage));
  std::exit(2);
}

Options parse_options(std::span<char* const> words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const auto number = [&](int64_t least, int64_t most) {
      const auto value = parse_integer(++i < words.size() ? words[i] : "");
      if (value >= least && value <= most) return *value;
      refuse(format_text("{} needs a number from {} to {}", word, least, most));
    };
    if (word == "--seeds") {
      options.seeds = number(1, INT64_MAX / 4);
    } else if (word == "--first") {
      options.first = number(0, INT64_MAX / 4);
    } else if (word == "--jobs") {
      options.jobs = number(1, kMostJobs);
    } else if (word == "--trace" || word == "--steps") {
      options.detail = word == "--trace" ? Detail::Events : Detail::Steps;
    } else if (word == "--keep-going") {
      options.keeps_going = true;
    } else if (word == "--help" || word == "-h") {
      print(stdout, kUsage);
      std::exit(0);
    } else {
      refuse(format_text("there is no option '{}'", word));
    }
  }
  if (options.detail != Detail::None && options.jobs > 1) refuse("a trace needs --jobs 1");
  return options;
}

Tally run_with_watchdog(int64_t seed, Detail detail) {
  const itimerval limit{.it_value = {kHangSeconds, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  return run_seed(seed, detail);
}

pid_t start_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child < 0) refuse("cannot start a worker");
  if (child > 0) return child;
  work();
  std::_Exit(0);
}

pid_t start_worker(const Options& options, Progress& progress, Progress::Worker& own) {
  return start_child([&, parent = getpid()] {
    for (int64_t i = 0; getppid() == parent && (i = progress.seeds_taken++) < options.seeds;) {
      own.seed = options.first + i;
      own.tally += run_with_watchdog(own.seed, options.detail);
    }
  });
}

void print_trace(int64_t seed) {
  waitpid(start_child([&] { run_with_watchdog(seed, Detail::Events); }), nullptr, 0);
  print(stdout, format_text("For every step: ./dev simulate --first {} --seeds 1 --steps\n", seed));
}

// Returns the seeds that failed.
std::vector<int64_t> run_workers(const Options& options, Progress& progress) {
  std::map<pid_t, Progress::Worker*> running;
  for (Progress::Worker& worker : std::span(progress.workers).first(options.jobs)) {
    running[start_worker(options, progress, worker)] = &worker;
  }
  std::vector<int64_t> failed;
  while (!running.empty()) {
    int status = 0;
    Progress::Worker& worker = *running.extract(wait(&status)).mapped();
    if (status == 0) continue;
    failed.push_back(worker.seed);
    if (WIFSIGNALED(status)) {
      print(stdout,
            format_text("seed {} fails: {}\n", worker.seed,
                        WTERMSIG(status) == SIGVTALRM ? "it hangs" : strsignal(WTERMSIG(status))));
    }
    if (options.keeps_going) {
      running[start_worker(options, progress, worker)] = &worker;
    } else {
      progress.seeds_taken = options.seeds;
    }
  }
  return failed;
}

void print_summary(const Progress& progress, size_t failures, double seconds) {
  Tally all;
  for (const Progress::Worker& worker : progress.workers) all += worker.tally;
  std::vector<std::string> faults;
  for (size_t i = 0; i < kFaultNames.size(); ++i) {
    faults.push_back(format_text("{} {}", all.faults[i], kFaultNames[i]));
  }
  print(stderr, format_text("seeds: {} passed, {} failed, in {:.1f} s\n"
                            "jobs: {} acknowledged, {} refused, {} of unknown outcome\n"
                            "work: {} commits, {} steps\nfaults: {}\n",
                            all.seeds, failures, seconds, all.acknowledged, all.refused,
                            all.unknown, all.commits, all.steps, join(faults, ", ")));
}

int simulate(const Options& options) {
  // So that a crash loses none of the trace, and a fork repeats none.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  void* shared =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) refuse("cannot share memory with the workers");
  Progress& progress = *new (shared) Progress;

  const auto start = std::chrono::steady_clock::now();
  const std::vector<int64_t> failed = run_workers(options, progress);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  if (!failed.empty() && !options.keeps_going && options.detail == Detail::None) {
    print_trace(std::ranges::min(failed));
  }
  print_summary(progress, failed.size(), took.count());
  return failed.empty() ? 0 : 1;
}

}  // namespace
}  // namespace bergy::simulation

int main(int count, char** words) {
  using namespace bergy::simulation;
  return simulate(parse_options(std::span(words, count).subspan(1)));
}
