#pragma once

#include <functional>
#include <vector>

#include "data/scan_reader.h"
#include "manifest/deletion_vector.h"

namespace bergy {

// The data files that an append added.
std::vector<ScanTask> appended_files(const TableContext& table, const Snapshot& append);

// How the live rows of two snapshots differ, whatever kinds of delete files they have. A row that
// was copied to another file counts as both gone and new.
class SnapshotDiff {
 public:
  using Consumer = std::function<void(const Batch&)>;

  // `before` is null for a table without rows.
  SnapshotDiff(TableContext table, const SnapshotPtr& before, const SnapshotPtr& after);

  bool has_both_sides() const { return !gone_.is_empty() && !new_.is_empty(); }
  // `consume` is called for one batch at a time.
  void read_gone(const Schema& columns, const Consumer& consume) const {
    read(gone_, columns, consume);
  }
  void read_new(const Schema& columns, const Consumer& consume) const {
    read(new_, columns, consume);
  }

 private:
  struct Side {
    std::vector<ScanTask> whole_files;
    // Files that both snapshots have, with the positions that only this side has.
    std::vector<ScanTask> shared_files;
    std::vector<PositionSet> positions;

    bool is_empty() const { return whole_files.empty() && shared_files.empty(); }
    void add(const ScanTask& task, PositionSet own);
  };

  void read(const Side& side, const Schema& columns, const Consumer& consume) const;

  TableContext table_;
  Side gone_;
  Side new_;
};

}  // namespace bergy
