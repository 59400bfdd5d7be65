#include "catalog/rest/commit_trace.h"

#include <algorithm>

namespace bergy::rest {
namespace {

// How far writers let a snapshot's time lie before that of the commit which it follows.
constexpr int64_t kToleratedSkewMs = 60'000;

template <typename Kind, typename Variant, typename Test>
bool has(const std::vector<Variant>& items, const Test& test) {
  return std::ranges::any_of(items, [&](const Variant& item) {
    const auto* one = std::get_if<Kind>(&item);
    return one != nullptr && test(*one);
  });
}

// The server chooses the id.
template <typename Layout>
bool is_among(const std::vector<Layout>& layouts, Layout wanted) {
  return std::ranges::any_of(layouts, [&](const Layout& layout) {
    wanted.id = layout.id;
    return layout == wanted;
  });
}

bool cannot_follow(const Snapshot& snapshot, const Snapshot& sent) {
  return snapshot.timestamp_ms < sent.timestamp_ms - kToleratedSkewMs;
}

// Whether there is a recent gap in the history, just where `sent` would be.
bool has_gap_for(const TableMetadata& table, const TableCommit& commit, const Snapshot& sent) {
  if (sent.sequence_number > 0) {
    return table.last_sequence_number >= sent.sequence_number &&
           std::ranges::none_of(table.snapshots, [&](const SnapshotPtr& kept) {
             return kept->sequence_number == sent.sequence_number ||
                    (kept->sequence_number > sent.sequence_number && cannot_follow(*kept, sent));
           });
  }
  // Version 1 has only the parents to go by.
  return has<update::SetRef>(commit.updates, [&](const update::SetRef& branch) {
    const std::vector<SnapshotPtr> line = table.ancestors(table.head(branch.name));
    return !line.empty() && line.back()->parent_id && !cannot_follow(*line.back(), sent) &&
           std::ranges::none_of(line, [&](const SnapshotPtr& kept) {
             return kept->id == sent.parent_id || kept->parent_id == sent.parent_id;
           });
  });
}

bool shows_moved_ref(const TableMetadata& table, const TableCommit& commit) {
  return has<require::Ref>(commit.requirements, [&](const require::Ref& before) {
    const auto now = table.refs.find(before.name);
    if (now == table.refs.end()) {
      return before.snapshot_id && has<update::RemoveRef>(commit.updates, [&](const auto& removal) {
               return removal.name == before.name;
             });
    }
    return now->second.snapshot_id != before.snapshot_id &&
           has<update::SetRef>(commit.updates, [&](const update::SetRef& move) {
             return move.name == before.name && move.ref == now->second;
           });
  });
}

bool shows_layout(const TableMetadata& table, const TableUpdates& updates) {
  using namespace update;
  return has<AddSchema>(updates, [&](auto& add) { return is_among(table.schemas, add.schema); }) ||
         has<AddSpec>(updates, [&](auto& add) { return is_among(table.specs, add.spec); }) ||
         has<AddSortOrder>(updates,
                           [&](auto& add) { return is_among(table.sort_orders, add.sort_order); });
}

}  // namespace

bool has_snapshot_of(const TableMetadata& table, const TableCommit& commit) {
  return has<update::AddSnapshot>(commit.updates, [&](const update::AddSnapshot& added) {
    return table.find_snapshot(added.snapshot->id) != nullptr;
  });
}

bool may_hold(const TableMetadata& table, const TableCommit& commit) {
  for (const TableUpdate& update : commit.updates) {
    if (const auto* first = std::get_if<update::AddSnapshot>(&update)) {
      return has_snapshot_of(table, commit) || has_gap_for(table, commit, *first->snapshot);
    }
  }
  return shows_moved_ref(table, commit) || shows_layout(table, commit.updates);
}

}  // namespace bergy::rest
