#pragma once

#include <future>
#include <list>
#include <mutex>

#include "server/call.h"
#include "server/maintenance_runs.h"

namespace bergy::server::console {

// Maintains the tables that people ask it to, in the background. Safe to call from any thread.
class Runner {
 public:
  Runner(MaintenanceRuns& runs, Runtime runtime);

  // For the call's table, whose UUID the body has. Returns once the run is on record. Throws
  // `Conflict` if the table has one already, and `Io` if the server has too many.
  MaintenanceRun start(const Call& call);
  // Interrupts the runs, which leaves tables valid. Call it while their `Services` live.
  void stop();

 private:
  // Keeps the record of `run` alive until `work` gives its end.
  void watch(const Log& log, const MaintenanceRun& run, std::function<MaintenanceRun()> work);

  MaintenanceRuns& runs_;
  Runtime runtime_;
  std::mutex mutex_;
  std::list<std::future<void>> running_;
};

}  // namespace bergy::server::console
