#pragma once

#include <optional>
#include <vector>

#include "bergy/table.h"
#include "maintain/options.h"

namespace bergy {

// Keeps one table fast, and gives its space back.
//
// Every action starts from the table's latest version, and moves the handle to the version that it
// leaves. It may run beside readers and writers. One that is interrupted leaves a valid table and
// can be run again. None runs inside a transaction.
class Maintenance {
 public:
  explicit Maintenance(Table table, MaintenanceObserver observer = {});

  // Does what is worth doing, in the right order, as the table's `maintenance.*` properties allow.
  // A step that fails ends the run and is reported, not thrown.
  MaintenanceReport run(const MaintainOptions& options = {});

  // Of the handle's version. Reads manifests and no data.
  TableHealth health();
  CheckReport check(const CheckOptions& options = {});

  // Rewriting changes no row and deletes no file. It throws `Conflict` if a rival removed one of
  // the files, or deleted rows of it by position.

  RewriteResult rewrite_data_files(const RewriteDataOptions& options = {});
  // The same in three steps, of which the second may run elsewhere. The groups of one commit are
  // from one plan. Their output is never removed, even when the commit fails.
  std::vector<RewriteGroup> plan_rewrite(const RewriteDataOptions& options = {});
  RewriteGroup run_group(RewriteGroup group);
  RewriteResult commit_groups(const std::vector<RewriteGroup>& groups);

  // Leaves each data file one position delete file, or from version 3 one vector.
  RewriteResult rewrite_position_delete_files(const RewriteDeletesOptions& options = {});
  RewriteResult convert_equality_deletes();
  RewriteResult remove_dangling_deletes();
  RewriteResult rewrite_manifests(const RewriteManifestsOptions& options = {});

  // These delete files, and are refused for a table with `gc.enabled=false`.

  ExpireResult expire_snapshots(const ExpireOptions& options = {});
  std::vector<StoredFile> remove_orphan_files(const OrphanOptions& options = {});

  // Counts distinct values. Nothing for a table without snapshots.
  std::optional<StatisticsFile> compute_table_stats(const TableStatsOptions& options = {});
  // Writes the metadata that a copy of the table under another prefix needs.
  RewritePathResult rewrite_table_path(const RewritePathOptions& options);

 private:
  template <typename Work>
  auto on_latest(const Work& work);

  Table table_;
  MaintenanceObserver observer_;
};

}  // namespace bergy
