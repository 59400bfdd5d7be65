#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "server/call.h"
#include "server/maintenance_runs.h"

namespace bergy {
class Table;
}

namespace bergy::server {

// With a cancellation of its own, and half the threads: requests keep the other cores.
Runtime background_runtime(Runtime runtime);

// Runs the policy on a table of the `guarded_catalog`, and tells the log and the metrics. Gives
// `run` its outcome, whatever that is.
void maintain_as_server(Services& services, const Table& table, const MaintainOptions& options,
                        MaintenanceRun& run);

// Runs the maintenance policy over every table in the background, for as long as it lives. Of the
// servers that share a state, only the one that holds the lease does so.
class Maintainer {
 public:
  Maintainer(Services& services, MaintenanceRuns& runs, std::chrono::milliseconds interval);
  Maintainer(const Maintainer&) = delete;
  Maintainer& operator=(const Maintainer&) = delete;
  // Interrupts the work, which leaves tables valid, and gives the lease up.
  ~Maintainer();

 private:
  // False once it is to stop.
  bool pause(std::chrono::milliseconds time);
  void keep_lease();
  bool take_lease();
  void work();
  void maintain_namespace(const Namespace& name);
  void maintain_table(const Identifier& name);

  Services& services_;
  MaintenanceRuns& runs_;
  std::chrono::milliseconds interval_;
  std::string holder_;
  // Its cancellation is requested whenever the lease is not held.
  Runtime runtime_;

  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool is_stopping_ = false;
  std::thread keeper_;
  std::thread worker_;
};

}  // namespace bergy::server
