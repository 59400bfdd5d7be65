#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/error.h"
#include "catalog/catalog_backend.h"
#include "commit/attempt.h"
#include "commit/backoff.h"
#include "commit/isolation.h"
#include "expr/filter.h"

namespace bergy {

// `latest`, if it is still the table that `known` is a version of. Throws `NotFound` otherwise.
LoadedTable same_table(const Identifier& name, const TableMetadata& known,
                       std::optional<LoadedTable> latest);

// One table's part in a commit that is being put together: actions, and the table as they leave it.
class PendingTable {
 public:
  // `start` has no metadata for a table that is to be created.
  PendingTable(Identifier name, LoadedTable start, Runtime runtime,
               std::optional<Isolation> isolation);

  const Identifier& name() const { return name_; }
  // With everything staged so far.
  TableContext context() const { return {staged_.metadata, latest_.io, runtime_}; }
  const LoadedTable& latest() const { return latest_; }
  bool is_in_transaction() const { return isolation_.has_value(); }
  // The enclosing transaction's level, else what the table's `property` says, else serializable.
  Isolation isolation(std::string_view property) const;

  // Hands over files that were written for this commit, to be removed unless it uses them.
  WrittenFiles& written() { return written_; }

  // Runs `action` now and again at every retry.
  void stage(Action action);
  // Runs `work`, which stages actions. If it throws, none of them stays.
  void atomically(const std::function<void()>& work);

  // The commit is to fail if a rival changes rows of `branch` that may match `filter`.
  // Safe to call from any thread.
  void record_read(const std::string& branch, const Filter& filter);

 private:
  friend class PendingCommit;

  struct Staged {
    TableMetadataPtr metadata;
    TableUpdates updates;
    std::vector<std::string> used;
    std::unordered_set<std::string> added_data_files;
  };

  Attempt attempt();
  void run(const Action& action);
  // Runs the actions again on a later version. Throws `Conflict` if one of them no longer holds.
  void rebase(std::optional<LoadedTable> latest);
  void check_reads();
  // Orphan removal takes the files of a transaction that stays open for long enough.
  void check_files_remain();
  TableCommit to_commit() const;
  bool is_in(const TableMetadata& table) const;
  // Whether `is_in` can tell.
  bool leaves_a_trace() const;
  // Takes the catalog's answer to the commit.
  void set_committed(LoadedTable result) noexcept;
  void discard_unused() noexcept;

  Identifier name_;
  Runtime runtime_;
  std::optional<Isolation> isolation_;
  TableMetadataPtr start_;
  LoadedTable latest_;
  std::vector<Action> actions_;
  Staged staged_;
  WrittenFiles written_;
  std::mutex reads_mutex_;
  std::map<std::string, std::vector<Filter>> reads_;
};

// Changes to any number of tables, which become visible together or not at all. It holds no lock.
// Destroying it without a commit removes the files that were written for it.
class PendingCommit {
 public:
  // `isolation` is given for a transaction that a user began.
  PendingCommit(std::shared_ptr<CatalogBackend> catalog, Runtime runtime,
                std::optional<Isolation> isolation = {});
  PendingCommit(const PendingCommit&) = delete;
  PendingCommit& operator=(const PendingCommit&) = delete;
  ~PendingCommit();

  PendingTable& add(const Identifier& name, LoadedTable start);
  // Takes a table out again, with the files that were written for it.
  void remove(const Identifier& name);

  // Commits, retrying while rivals get there first and the actions still hold. Afterwards each
  // table's `latest` is the committed version. Call it once.
  void commit();

 private:
  using Versions = std::vector<std::optional<LoadedTable>>;

  Versions load_all();
  // Whether the commit is found in `versions`, which are then taken as the result.
  bool adopt_if_committed(const Versions& versions);
  void check_none_was_left_out();
  // True when the commit turns out to have happened; otherwise it is ready for another try.
  bool recover_from_conflict(const Error& conflict, Backoff& backoff);
  void recover_from_unknown(const Error& unknown);

  std::shared_ptr<CatalogBackend> catalog_;
  Runtime runtime_;
  std::optional<Isolation> isolation_;
  std::map<Identifier, PendingTable> tables_;
  // From the moment a commit is sent until it is known to have failed, no file may be removed.
  bool may_have_committed_ = false;
};

}  // namespace bergy
