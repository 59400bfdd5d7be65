#include "server/maintainer.h"

#include "base/uuid.h"
#include "bergy/catalog.h"
#include "bergy/maintenance.h"
#include "server/guarded_catalog.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/state.h"

namespace bergy::server {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kLease = 60s;
constexpr std::chrono::milliseconds kRenewEvery = 10s;
// How long a partition must have been left alone to be compacted.
constexpr std::chrono::milliseconds kQuiet = 60s;

bool is_news(const MaintenanceStep& step) {
  return step.outcome != MaintenanceStep::Outcome::Skipped;
}

void report_failure(Services& services, const Identifier& table, std::string_view error) {
  ++services.metrics.maintenance_failures;
  services.log.write(LogLevel::Warning, "maintenance failed",
                     {{"table", to_string(table)}, {"error", error}});
}

}  // namespace

Runtime background_runtime(Runtime runtime) {
  runtime.executor = make_thread_pool(std::max(1, runtime.executor->concurrency() / 2));
  runtime.cancellation = std::make_shared<Cancellation>();
  return runtime;
}

void maintain_as_server(Services& services, const Table& table, const MaintainOptions& options,
                        MaintenanceRun& run) {
  using Status = MaintenanceRun::Status;
  std::string cause;  // For the log, which may name other tables.
  try {
    const MaintenanceReport report = Maintenance(table).run(options);
    if (report.failure) cause = report.failure->what();
    run.outcome = outcome_of(report, table.name());
    run.status = run.outcome.error.empty() ? Status::Done : Status::Failed;
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    const bool is_cancelled = known != nullptr && known->kind() == ErrorKind::Cancelled;
    run.status = is_cancelled ? Status::Interrupted : Status::Failed;
    if (!is_cancelled) run.outcome.error = cause = error.what();
  }
  run.finished_ms = services.runtime.clock->now_ms();

  const std::string shown = to_string(table.name());
  for (const MaintenanceStep& step : run.outcome.steps) {
    services.log.write(is_news(step) ? LogLevel::Info : LogLevel::Debug, "maintenance",
                       {{"table", shown},
                        {"action", step.action},
                        {"outcome", to_string(step.outcome)},
                        {"files_removed", step.removed.files},
                        {"files_added", step.added.files},
                        {"note", step.note}});
  }
  if (run.status == Status::Done) ++services.metrics.tables_maintained;
  if (run.status == Status::Failed) report_failure(services, table.name(), cause);
}

Maintainer::Maintainer(Services& services, MaintenanceRuns& runs,
                       std::chrono::milliseconds interval)
    : services_(services),
      runs_(runs),
      interval_(interval),
      holder_(random_uuid(*services.runtime.random)),
      runtime_(background_runtime(services.runtime)) {
  runtime_.cancellation->request();
  services.state.migrate("leases",
                         {"CREATE TABLE bergy_leases (name VARCHAR(64) NOT NULL PRIMARY KEY, "
                          "holder VARCHAR(64) NOT NULL, until_ms BIGINT NOT NULL)"});
  keeper_ = std::thread([this] { keep_lease(); });
  worker_ = std::thread([this] { work(); });
}

Maintainer::~Maintainer() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  stop_requested_.notify_all();
  keeper_.join();
  runtime_.cancellation->request();
  worker_.join();
  try {
    services_.state.write([&](Database& database) {
      database.execute("DELETE FROM bergy_leases WHERE holder = ?", {holder_});
    });
  } catch (const Error& error) {
    services_.log.write(LogLevel::Warning, "lease left to expire", {{"error", error.what()}});
  }
}

bool Maintainer::pause(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return !stop_requested_.wait_for(lock, time, [&] { return is_stopping_; });
}

void Maintainer::keep_lease() {
  Cancellation& without_lease = *runtime_.cancellation;
  do {
    const bool holds = take_lease();
    if (holds == without_lease.requested()) {
      services_.log.write(LogLevel::Info, holds ? "lease taken" : "lease lost");
    }
    holds ? without_lease.reset() : without_lease.request();
  } while (pause(std::min(kRenewEvery, interval_)));
}

bool Maintainer::take_lease() {
  bool holds = false;
  try {
    services_.state.write([&](Database& database) {
      const int64_t now_ms = runtime_.clock->now_ms();
      database.execute("DELETE FROM bergy_leases WHERE holder = ? OR until_ms < ?",
                       {holder_, std::to_string(now_ms)});
      holds = database.execute("SELECT 1 FROM bergy_leases WHERE name = 'maintenance'", {}).empty();
      if (!holds) return;
      database.execute(
          "INSERT INTO bergy_leases (name, holder, until_ms) VALUES ('maintenance', ?, ?)",
          {holder_, std::to_string(now_ms + kLease.count())});
    });
    return holds;
  } catch (const Error& error) {
    services_.log.write(LogLevel::Warning, "lease not renewed", {{"error", error.what()}});
    return false;
  }
}

void Maintainer::work() {
  while (pause(interval_)) maintain_namespace({});
}

void Maintainer::maintain_namespace(const Namespace& name) {
  if (runtime_.cancellation->requested()) return;
  try {
    if (!name.empty()) {
      for (const Identifier& table : services_.catalog.list_tables(name)) maintain_table(table);
    }
    for (const Namespace& child : services_.catalog.list_namespaces(name))
      maintain_namespace(child);
  } catch (const std::exception& error) {
    services_.log.write(LogLevel::Warning, "namespace not maintained",
                        {{"namespace", to_dotted_name(name)}, {"error", error.what()}});
  }
}

void Maintainer::maintain_table(const Identifier& name) {
  if (runtime_.cancellation->requested()) return;
  try {
    const Catalog catalog("server", guarded_catalog(services_), runtime_);
    const std::optional<Table> table = catalog.find_table(name);
    if (!table) return;
    MaintenanceRun run = runs_.new_run(*table->metadata());
    run.is_scheduled = true;
    maintain_as_server(services_, *table, {.yield_to_writers = std::min(kQuiet, interval_)}, run);
    // Rounds that find nothing to do would crowd out the rest.
    if (run.status == MaintenanceRun::Status::Failed ||
        std::ranges::any_of(run.outcome.steps, is_news)) {
      runs_.save(run);
    }
  } catch (const std::exception& error) {
    if (!runtime_.cancellation->requested()) report_failure(services_, name, error.what());
  }
}

}  // namespace bergy::server
