#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/table_metadata.h"

namespace bergy {

// A table's snapshots, indexed for drawing its history. It borrows the table.
class SnapshotGraph {
 public:
  explicit SnapshotGraph(const TableMetadata& table);

  // Each comes before its parent.
  const std::vector<const Snapshot*>& newest_first() const { return newest_first_; }
  // Null when there is none.
  const Snapshot* find(int64_t id) const;
  // The main branch if that has the snapshot in its history, else the first by name that has.
  std::optional<std::string_view> branch_of(const Snapshot& snapshot) const;

 private:
  struct Node {
    const Snapshot* snapshot = nullptr;
    std::optional<std::string_view> branch;
  };

  void claim(std::string_view branch, int64_t head_id);

  std::vector<const Snapshot*> newest_first_;
  std::unordered_map<int64_t, Node> nodes_;
};

// How many of the main branch's commits are not in the history of `target`.
int64_t commits_undone_by_moving_to(const TableMetadata& table, const SnapshotPtr& target);

}  // namespace bergy
