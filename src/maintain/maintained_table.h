#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "commit/pending_commit.h"
#include "commit/snapshot_change.h"
#include "maintain/options.h"

namespace bergy {

// The table under maintenance. Unlike a write, an action may commit several times or not at all.
// Safe to use from any thread.
class MaintainedTable {
 public:
  // `catalog` is null for a table that was opened by its location.
  MaintainedTable(Identifier name, std::shared_ptr<CatalogBackend> catalog, LoadedTable version,
                  Runtime runtime, MaintenanceObserver observer);

  const Identifier& name() const { return name_; }
  const Runtime& runtime() const { return runtime_; }
  // Throws for a table without one.
  CatalogBackend& catalog() const;
  LoadedTable version() const;
  TableContext context() const;

  // Moves to the latest version, and says whether that is another.
  bool refresh();
  // Runs `read` again on the latest version if it misses a file, which a rival may have expired.
  void read_consistently(const std::function<void()>& read);
  // Commits `action` on top of the latest version.
  void commit(Action action);
  // Deletes files from storage, in parallel.
  void remove(std::span<const std::string> locations);

  void report(const MaintenanceProgress& progress);

 private:
  Identifier name_;
  std::shared_ptr<CatalogBackend> catalog_;
  Runtime runtime_;
  MaintenanceObserver observer_;
  std::mutex observer_mutex_;
  mutable std::mutex version_mutex_;
  LoadedTable version_;
};

// Reports one stage of an action. Safe to advance from any thread.
class Stage {
 public:
  Stage(MaintainedTable& table, std::string_view name, int64_t total = 0)
      : table_(table), name_(name), total_(total) {
    advance(0);
  }
  void advance(int64_t amount = 1) { table_.report({name_, done_ += amount, total_}); }

 private:
  MaintainedTable& table_;
  std::string_view name_;
  int64_t total_;
  std::atomic<int64_t> done_ = 0;
};

// Makes `change` conflict unless its branch has only moved forward from that snapshot, and checks
// it against what was committed since.
void set_planned_on(SnapshotChange& change, int64_t snapshot_id);

// Runs `commit`, and removes `files` from storage if it certainly did not happen.
void discarding_on_failure(FileIO& io, std::span<const DataFile> files,
                           const std::function<void()>& commit);

// A vector counts with its own bytes, not with those of the file that it shares.
FileTally tally_of(const DataFile& file);
FileTally tally_of(std::span<const DataFile> files);

int64_t target_file_bytes(const TableMetadata& table);
inline int64_t small_file_bytes(int64_t target_bytes) { return target_bytes - target_bytes / 4; }

bool may_delete_files(const TableMetadata& table);
void require_may_delete_files(const TableMetadata& table, std::string_view action);

}  // namespace bergy
