#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commit/attempt.h"
#include "commit/conflicts.h"
#include "commit/manifest_factory.h"

namespace bergy {

// Everything that one new snapshot does. Append, overwrite, delete, row delta and rewrite differ
// only in how they fill it in.
struct SnapshotChange {
  // Data and delete files alike.
  std::vector<DataFile> added;
  // Each must still be in the table. The deletes that only applied to them go too.
  std::vector<DataFile> removed;
  // The data files that added position deletes or vectors refer to. Each must still be in the
  // table.
  std::vector<DataFile> targets;

  // The table's rows stay the same, as in a compaction.
  bool is_rewrite = false;
  // For rewritten files: the sequence number that they keep, so that later deletes still apply.
  std::optional<int64_t> sequence_number;

  // Rivals are always checked against `removed` and `targets`. This adds the rows that were read.
  std::optional<RowChecks> row_checks;
  // Other writes may rest on this one having deleted its rows, so a rival may not have done so too.
  bool is_part_of_more = false;
  // The version of the table that `added` was written for.
  TableMetadataPtr written_for;
  // Rivals count from this version, when the change was worked out later than the attempt's start.
  TableMetadataPtr planned_on;

  // Made from the main branch if it does not exist.
  std::string branch = std::string(kMainBranch);
  // Adds the snapshot, and moves no branch.
  bool stage_only = false;
  Properties summary;
};

// Makes snapshots of changes. It keeps one snapshot id through every retry, by which a commit of
// unknown outcome is found again.
class SnapshotProducer {
 public:
  explicit SnapshotProducer(const TableContext& table);

  int64_t snapshot_id() const { return snapshot_id_; }

  // Checks `change` against rivals, writes its manifests, and returns the updates that commit it.
  // A retry reuses the manifests of added files that have not changed.
  TableUpdates produce(Attempt& attempt, const SnapshotChange& change);

 private:
  const std::vector<ManifestFile>& manifests_adding(const ManifestFactory& factory,
                                                    const std::vector<const DataFile*>& files,
                                                    std::optional<int64_t> sequence_number);

  int64_t snapshot_id_;
  // What `added_manifests_` were written from.
  std::vector<std::string> added_fingerprint_;
  std::vector<ManifestFile> added_manifests_;
  bool are_manifests_stored_ = false;
};

// The action that commits `change`, as it stands, under `producer`'s snapshot id.
Action snapshot_action(SnapshotProducer producer, SnapshotChange change);

}  // namespace bergy
