#include "server/console/runner.h"

#include "bergy/catalog.h"
#include "server/console/requests.h"
#include "server/guarded_catalog.h"
#include "server/log.h"
#include "server/maintainer.h"

namespace bergy::server::console {
namespace {

// Each has the runtime's memory budget.
constexpr size_t kMaxRuns = 4;

template <typename Result>
bool is_ready(const std::future<Result>& future, std::chrono::milliseconds within) {
  return future.wait_for(within) == std::future_status::ready;
}

}  // namespace

Runner::Runner(MaintenanceRuns& runs, Runtime runtime)
    : runs_(runs), runtime_(background_runtime(std::move(runtime))) {}

MaintenanceRun Runner::start(const Call& call) {
  Services& services = call.services;
  const Table table = Catalog("server", guarded_catalog(services), runtime_).table(call.name);
  check_is_same_table(*table.metadata(), (*call.body)["uuid"]);
  MaintenanceRun run = runs_.new_run(*table.metadata());
  run.principal = call.caller.name;

  const std::scoped_lock lock(mutex_);
  running_.remove_if([](const std::future<void>& one) { return is_ready(one, {}); });
  if (running_.size() >= kMaxRuns) {
    throw Error(ErrorKind::Io, format_text("the server is maintaining {} tables already", kMaxRuns),
                {.hint = "Try again when one is done."});
  }
  runs_.begin(run);
  const auto work = [&services, table, run] {
    MaintenanceRun ended = run;
    maintain_as_server(services, table, {}, ended);
    return ended;
  };
  running_.push_back(
      std::async(std::launch::async, &Runner::watch, this, std::cref(services.log), run, work));
  return run;
}

void Runner::watch(const Log& log, const MaintenanceRun& run,
                   std::function<MaintenanceRun()> work) {
  const auto save = [&](const MaintenanceRun& latest) {
    try {
      runs_.save(latest);
    } catch (const Error& error) {
      log.write(LogLevel::Warning, "maintenance not recorded", {{"error", error.what()}});
    }
  };
  std::future<MaintenanceRun> ended = std::async(std::launch::async, std::move(work));
  while (!is_ready(ended, MaintenanceRuns::kSilence / 6)) save(run);
  save(ended.get());
}

void Runner::stop() {
  runtime_.cancellation->request();
  const std::scoped_lock lock(mutex_);
  running_.clear();  // Each waits for its thread.
}

}  // namespace bergy::server::console
