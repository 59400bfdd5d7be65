#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "catalog/pointer_catalog.h"
#include "server/guard.h"
#include "server/metrics.h"

namespace bergy::server {

// Settles contention among commits. Those that wait on one table go out in one metadata write, and
// a swap that another process wins is tried again while the requirements hold.
// Safe to call from any thread.
class Committer {
 public:
  Committer(PointerCatalog& catalog, Guard& guard, Metrics& metrics, Runtime runtime);

  // Returns once the swap is made, with a version that may hold other commits too.
  LoadedTable commit(const TableCommit& commit);
  // All or none, and nothing is rebased.
  void commit_together(std::span<const TableCommit> commits);

 private:
  struct Waiter;
  struct Queue;
  class Turn;

  std::shared_ptr<Queue> queue_of(const Identifier& table);
  void settle(std::span<Waiter* const> batch) noexcept;
  bool try_batch(std::span<Waiter* const> batch);
  std::shared_ptr<TableMetadata> step(Waiter& waiter, const LoadedTable& current,
                                      const std::shared_ptr<FileIO>& io,
                                      std::vector<std::string>& written);
  TableMetadata apply(const TableCommit& commit, const LoadedTable& current);
  LoadedTable load(const Identifier& name);
  std::optional<std::vector<LoadedTable>> swap(std::vector<TableChange> changes);

  PointerCatalog& catalog_;
  Guard& guard_;
  Metrics& metrics_;
  Runtime runtime_;

  std::mutex mutex_;
  // Only of tables that are being committed to.
  std::map<Identifier, std::weak_ptr<Queue>> queues_;
};

// Calls `attempt` until it returns true, pausing between calls. Throws `Conflict` after a minute.
void until_swapped(const Runtime& runtime, const std::function<bool()>& attempt);

}  // namespace bergy::server
