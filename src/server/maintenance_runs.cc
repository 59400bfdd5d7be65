#include "server/maintenance_runs.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/uuid.h"
#include "format/json_reader.h"
#include "net/crypto.h"
#include "server/displayable.h"

namespace bergy::server {
namespace {

using Status = MaintenanceRun::Status;

constexpr size_t kKeptForEachTable = 50;
// This also clears away the runs of dropped tables.
constexpr std::chrono::milliseconds kKeptFor = std::chrono::days(90);
constexpr std::array<std::string_view, 4> kStatuses = {"running", "done", "failed", "interrupted"};

// A writer can choose a table's UUID, but not another table's location.
std::string key_of(const TableMetadata& table) {
  return to_hex(sha256(table.uuid + ' ' + table.location));
}

// The one of an enum's values up to `last` that has this name.
template <typename Enum>
Enum named(std::string_view name, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (to_string(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  fail(ErrorKind::Io, "a maintenance run in the server's state has the unknown word '{}'", name);
}

FileTally read_tally(const Json& json) { return {json["files"].int64(), json["bytes"].int64()}; }

MaintenanceStep read_step(const Json& json) {
  return {.action = json["action"].text(),
          .outcome = named(json["outcome"].view(), MaintenanceStep::Outcome::Failed),
          .removed = read_tally(json["removed"]),
          .added = read_tally(json["added"]),
          .note = json["note"].text()};
}

MaintenanceOutcome read_outcome(const Json& json) {
  return {json["steps"].map(read_step), read_tally(json["freed"]),
          json.optional("error", &Json::text).value_or("")};
}

}  // namespace

MaintenanceOutcome outcome_of(const MaintenanceReport& report, const Identifier& table) {
  MaintenanceOutcome outcome{report.steps, report.freed};
  if (!report.failure) return outcome;
  outcome.error = report.failure->what();
  const std::string& culprit = report.failure->context().table;
  if (culprit.empty() || culprit == to_string(table)) return outcome;

  const std::string cause = "another table or view shares this one's files, or cannot be read";
  outcome.error = cause + "\n'bergy maintain --dry-run' on the server's own catalog names it.";
  for (MaintenanceStep& step : outcome.steps) {
    if (step.outcome == MaintenanceStep::Outcome::Failed) step.note = cause;
  }
  return outcome;
}

void write_tally(JsonWriter& out, const FileTally& tally) {
  out.member("files", tally.files);
  out.member("bytes", tally.bytes);
}

void write_outcome(JsonWriter& out, const MaintenanceOutcome& outcome) {
  out.key("steps").array(outcome.steps, [&](JsonWriter&, const MaintenanceStep& step) {
    out.object([&] {
      out.member("action", step.action);
      out.member("outcome", to_string(step.outcome));
      out.key("removed").object([&] { write_tally(out, step.removed); });
      out.key("added").object([&] { write_tally(out, step.added); });
      out.member("note", displayable(step.note));
    });
  });
  out.key("freed").object([&] { write_tally(out, outcome.freed); });
  out.key("error");
  outcome.error.empty() ? out.raw("null") : out.value(displayable(outcome.error));
}

std::string_view to_string(Status status) { return kStatuses.at(static_cast<size_t>(status)); }

MaintenanceRuns::MaintenanceRuns(State& state, Runtime runtime)
    : state_(state), runtime_(std::move(runtime)) {
  state.migrate("maintenance-runs",
                {"CREATE TABLE bergy_maintenance_runs (table_key VARCHAR(64) NOT NULL, "
                 "id VARCHAR(64) NOT NULL, started_by VARCHAR(16) NOT NULL, "
                 "principal VARCHAR(128) NOT NULL, status VARCHAR(16) NOT NULL, "
                 "started_ms BIGINT NOT NULL, saved_ms BIGINT NOT NULL, outcome TEXT NOT NULL, "
                 "PRIMARY KEY (table_key, id))"});
}

MaintenanceRun MaintenanceRuns::new_run(const TableMetadata& table) const {
  return {.id = random_uuid(*runtime_.random),
          .table_key = key_of(table),
          .started_ms = runtime_.clock->now_ms()};
}

void MaintenanceRuns::begin(const MaintenanceRun& run) {
  state_.write([&](Database& database) {
    if (std::ranges::contains(read(database, run.table_key), Status::Running,
                              &MaintenanceRun::status)) {
      throw Error(ErrorKind::Conflict, "this table is being maintained already",
                  {.hint = "Wait for that run to end."});
    }
    write(database, run);
  });
}

void MaintenanceRuns::save(const MaintenanceRun& run) {
  state_.write([&](Database& database) {
    write(database, run);
    if (run.status == Status::Running) return;
    const std::vector<MaintenanceRun> runs = read(database, run.table_key);
    for (const MaintenanceRun& old : runs | std::views::drop(kKeptForEachTable)) {
      database.execute("DELETE FROM bergy_maintenance_runs WHERE table_key = ? AND id = ?",
                       {old.table_key, old.id});
    }
    database.execute("DELETE FROM bergy_maintenance_runs WHERE saved_ms < ?",
                     {std::to_string(runtime_.clock->now_ms() - kKeptFor.count())});
  });
}

std::vector<MaintenanceRun> MaintenanceRuns::newest_first(const TableMetadata& table) {
  std::vector<MaintenanceRun> runs;
  state_.read([&](Database& database) { runs = read(database, key_of(table)); });
  return runs;
}

std::vector<MaintenanceRun> MaintenanceRuns::read(Database& database,
                                                  const std::string& table_key) const {
  const int64_t heard_since_ms = runtime_.clock->now_ms() - kSilence.count();
  std::vector<MaintenanceRun> runs;
  for (const Database::Row& row : database.execute(
           "SELECT id, started_by, principal, status, started_ms, saved_ms, outcome "
           "FROM bergy_maintenance_runs WHERE table_key = ? ORDER BY started_ms DESC, id",
           {table_key})) {
    MaintenanceRun& run =
        runs.emplace_back(row[0], table_key, row[1] == "schedule", row[2],
                          named(row[3], Status::Interrupted), parse_integer(row[4]).value_or(0));
    const int64_t saved_ms = parse_integer(row[5]).value_or(0);
    if (run.status == Status::Running && saved_ms < heard_since_ms)
      run.status = Status::Interrupted;
    if (run.status != Status::Running) run.finished_ms = saved_ms;
    run.outcome = read_json(row[6], read_outcome);
  }
  return runs;
}

void MaintenanceRuns::write(Database& database, const MaintenanceRun& run) const {
  JsonWriter outcome;
  outcome.object([&] { write_outcome(outcome, run.outcome); });
  database.execute("DELETE FROM bergy_maintenance_runs WHERE table_key = ? AND id = ?",
                   {run.table_key, run.id});
  database.execute(
      "INSERT INTO bergy_maintenance_runs (table_key, id, started_by, principal, status, "
      "started_ms, saved_ms, outcome) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      {run.table_key, run.id, run.is_scheduled ? "schedule" : "console", run.principal,
       to_string(run.status), std::to_string(run.started_ms),
       std::to_string(run.finished_ms.value_or(runtime_.clock->now_ms())), outcome.finish()});
}

}  // namespace bergy::server
