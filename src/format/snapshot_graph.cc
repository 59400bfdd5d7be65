#include "format/snapshot_graph.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace bergy {

SnapshotGraph::SnapshotGraph(const TableMetadata& table) {
  nodes_.reserve(table.snapshots.size());
  for (const SnapshotPtr& snapshot : std::views::reverse(table.snapshots)) {
    newest_first_.push_back(snapshot.get());
    nodes_.emplace(snapshot->id, Node{snapshot.get()});
  }
  // Version 1 has no sequence numbers, and so keeps the order of its list.
  std::ranges::stable_sort(newest_first_, std::greater(), &Snapshot::sequence_number);

  if (const auto main = table.refs.find(kMainBranch); main != table.refs.end()) {
    claim(kMainBranch, main->second.snapshot_id);
  }
  for (const auto& [name, ref] : table.refs) {
    if (ref.kind == RefKind::Branch) claim(name, ref.snapshot_id);
  }
}

void SnapshotGraph::claim(std::string_view branch, int64_t head_id) {
  for (std::optional<int64_t> id = head_id; id;) {
    const auto node = nodes_.find(*id);
    if (node == nodes_.end() || node->second.branch) return;
    node->second.branch = branch;
    id = node->second.snapshot->parent_id;
  }
}

const Snapshot* SnapshotGraph::find(int64_t id) const {
  const auto node = nodes_.find(id);
  return node == nodes_.end() ? nullptr : node->second.snapshot;
}

std::optional<std::string_view> SnapshotGraph::branch_of(const Snapshot& snapshot) const {
  return nodes_.at(snapshot.id).branch;
}

int64_t commits_undone_by_moving_to(const TableMetadata& table, const SnapshotPtr& target) {
  std::unordered_set<int64_t> kept;
  for (const SnapshotPtr& snapshot : table.ancestors(target)) kept.insert(snapshot->id);
  return std::ranges::count_if(table.ancestors(table.head()), [&](const SnapshotPtr& snapshot) {
    return !kept.contains(snapshot->id);
  });
}

}  // namespace bergy
