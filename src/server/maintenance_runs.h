#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/identifier.h"
#include "format/json_writer.h"
#include "format/table_metadata.h"
#include "maintain/options.h"
#include "server/state.h"

namespace bergy::server {

// What is kept of a `MaintenanceReport`.
struct MaintenanceOutcome {
  std::vector<MaintenanceStep> steps;
  FileTally freed;
  std::string error;
};
// It names no table but `table`, since those who may read that one are shown it.
MaintenanceOutcome outcome_of(const MaintenanceReport& report, const Identifier& table);

// As members, in the form that is both stored and shown.
void write_outcome(JsonWriter& out, const MaintenanceOutcome& outcome);
void write_tally(JsonWriter& out, const FileTally& tally);

struct MaintenanceRun {
  enum class Status : uint8_t { Running, Done, Failed, Interrupted };

  std::string id;
  std::string table_key;
  bool is_scheduled = false;
  std::string principal;  // That asked for it, where callers sign in.
  Status status = Status::Running;
  int64_t started_ms = 0;
  std::optional<int64_t> finished_ms;
  MaintenanceOutcome outcome;
};
std::string_view to_string(MaintenanceRun::Status status);

// Each table's latest runs, in the server's state. They follow a rename. Safe to call from any
// thread.
class MaintenanceRuns {
 public:
  // A run that has not been saved again for this long has lost its server.
  static constexpr std::chrono::milliseconds kSilence = std::chrono::seconds(60);

  MaintenanceRuns(State& state, Runtime runtime);

  // One that starts now, and is not yet saved.
  MaintenanceRun new_run(const TableMetadata& table) const;
  // Saves it, or throws `Conflict` if the table has another that is running.
  void begin(const MaintenanceRun& run);
  void save(const MaintenanceRun& run);
  std::vector<MaintenanceRun> newest_first(const TableMetadata& table);

 private:
  std::vector<MaintenanceRun> read(Database& database, const std::string& table_key) const;
  void write(Database& database, const MaintenanceRun& run) const;

  State& state_;
  Runtime runtime_;
};

}  // namespace bergy::server
