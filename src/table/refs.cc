#include "table/refs.h"

#include <algorithm>

#include "commit/snapshot_change.h"
#include "table/bound_scan.h"

namespace bergy {
namespace {

const std::string& main_branch() {
  static const std::string name(kMainBranch);
  return name;
}

std::string_view word_for(RefKind kind) { return kind == RefKind::Branch ? "branch" : "tag"; }

// Null when there is none.
const SnapshotRef* find_ref(const TableMetadata& table, const std::string& name, RefKind kind) {
  const auto found = table.refs.find(name);
  if (found == table.refs.end()) return nullptr;
  if (found->second.kind != kind) {
    fail(ErrorKind::InvalidArgument, "'{}' is a {}, not a {}", name, word_for(found->second.kind),
         word_for(kind));
  }
  return &found->second;
}

void validate(const std::string& name, RefKind kind, const Retention& retention) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "a {} needs a name", word_for(kind));
  if (kind == RefKind::Tag && name == kMainBranch) {
    fail(ErrorKind::InvalidArgument,
         "'main' is the name of the main branch, so no tag can have it");
  }
  if (kind == RefKind::Tag && (retention.min_snapshots_to_keep || retention.max_snapshot_age_ms)) {
    fail(ErrorKind::InvalidArgument, "a tag keeps one snapshot, so it has no snapshot retention");
  }
  if (retention.max_ref_age_ms.value_or(1) <= 0 || retention.max_snapshot_age_ms.value_or(1) <= 0 ||
      retention.min_snapshots_to_keep.value_or(1) <= 0) {
    fail(ErrorKind::InvalidArgument, "the retention of '{}' must be above zero", name);
  }
}

Retention over(Retention given, const Retention& kept) {
  if (!given.max_ref_age_ms) given.max_ref_age_ms = kept.max_ref_age_ms;
  if (!given.min_snapshots_to_keep) given.min_snapshots_to_keep = kept.min_snapshots_to_keep;
  if (!given.max_snapshot_age_ms) given.max_snapshot_age_ms = kept.max_snapshot_age_ms;
  return given;
}

// A branch must point at something, so on a table without snapshots it gets an empty one.
TableUpdates create_empty_branch(Attempt& attempt, SnapshotProducer& producer,
                                 const std::string& name, const Retention& retention) {
  TableUpdates updates = producer.produce(attempt, {.branch = name, .stage_only = true});
  updates.emplace_back(
      update::SetRef{name, {.snapshot_id = producer.snapshot_id(), .retention = retention}});
  return updates;
}

// What a transaction does after pointing a branch at the head of `source` is checked against that
// branch's rivals only, so it must not come to rest on a later head.
void check_unmoved(const Attempt& attempt, const std::string& source) {
  if (const auto rivals = rivals_of(attempt, source); !rivals.empty()) {
    throw Error(
        ErrorKind::Conflict,
        format_text("snapshot {} was committed to '{}' meanwhile", rivals.back()->id, source),
        {.hint = "Nothing was committed. Begin again."});
  }
}

// Going back is judged on the history that the caller saw: it must not undo a rival's commit too.
RefMove stage_rollback(PendingTable& table, int64_t snapshot_id) {
  return stage_move(table, main_branch(), [snapshot_id](Attempt& attempt) {
    if (const auto rivals = rivals_of(attempt, kMainBranch); !rivals.empty()) {
      throw Error(ErrorKind::Conflict,
                  format_text("snapshot {} was committed meanwhile, and would be undone too",
                              rivals.back()->id),
                  {.hint = "Nothing was committed. Run it again if that is what you want."});
    }
    return move_branch(*attempt.table.metadata, main_branch(), snapshot_id);
  });
}

}  // namespace

bool is_ancestor(const TableMetadata& table, int64_t snapshot_id, const SnapshotPtr& of) {
  return std::ranges::contains(table.ancestors(of), snapshot_id, &Snapshot::id);
}

TableUpdates move_branch(const TableMetadata& table, const std::string& branch,
                         int64_t snapshot_id) {
  const SnapshotRef* existing = find_ref(table, branch, RefKind::Branch);
  if (existing != nullptr && existing->snapshot_id == snapshot_id) return {};
  SnapshotRef ref = existing != nullptr ? *existing : SnapshotRef{};
  ref.snapshot_id = table.snapshot(snapshot_id)->id;
  return {update::SetRef{branch, ref}};
}

RefMove stage_move(PendingTable& table, const std::string& branch, Action action) {
  const SnapshotPtr before = table.context().metadata->head(branch);
  table.stage(std::move(action));
  return {.previous = before ? std::optional(before->id) : std::nullopt,
          .current = table.context().metadata->head(branch)->id};
}

void create_ref(PendingTable& table, const std::string& name, RefKind kind,
                const RefOptions& options) {
  validate(name, kind, options.retention);
  const bool follows_main =
      table.is_in_transaction() && kind == RefKind::Branch && !options.snapshot_id;
  table.stage(
      [=, producer = SnapshotProducer(table.context())](Attempt& attempt) mutable -> TableUpdates {
        const TableMetadata& current = *attempt.table.metadata;
        const SnapshotRef* existing = find_ref(current, name, kind);
        if (existing == nullptr && options.must_exist) {
          fail(ErrorKind::NotFound, "there is no {} '{}'", word_for(kind), name);
        }
        if (existing != nullptr && options.if_exists == IfExists::Keep) return {};
        if (existing != nullptr && options.if_exists == IfExists::Fail) {
          fail(ErrorKind::AlreadyExists, "{} '{}' already exists", word_for(kind), name);
        }
        if (follows_main && attempt.start != attempt.latest &&
            (attempt.start->refs.contains(name) || attempt.latest->refs.contains(name))) {
          check_unmoved(attempt, main_branch());
        }
        const Retention retention =
            existing != nullptr ? over(options.retention, existing->retention) : options.retention;
        const SnapshotPtr target =
            options.snapshot_id ? current.snapshot(*options.snapshot_id) : current.head();
        if (target) return {update::SetRef{name, {target->id, kind, retention}}};
        if (kind == RefKind::Tag || existing != nullptr) {
          fail(ErrorKind::InvalidArgument,
               "the table has no current snapshot for {} '{}' to point at", word_for(kind), name);
        }
        return create_empty_branch(attempt, producer, name, retention);
      });
}

void drop_ref(PendingTable& table, const std::string& name, RefKind kind) {
  if (name == kMainBranch) fail(ErrorKind::InvalidArgument, "the main branch cannot be dropped");
  table.stage([=](Attempt& attempt) -> TableUpdates {
    if (find_ref(*attempt.table.metadata, name, kind) == nullptr) {
      fail(ErrorKind::NotFound, "there is no {} '{}'", word_for(kind), name);
    }
    return {update::RemoveRef{name}};
  });
}

RefMove rollback_to_snapshot(PendingTable& table, int64_t snapshot_id) {
  const TableMetadataPtr current = table.context().metadata;
  if (!is_ancestor(*current, current->snapshot(snapshot_id)->id, current->head())) {
    throw Error(ErrorKind::InvalidArgument,
                format_text("snapshot {} is not an ancestor of the current one", snapshot_id),
                {.hint = "set_current_snapshot moves to any snapshot."});
  }
  return stage_rollback(table, snapshot_id);
}

RefMove rollback_to_timestamp(PendingTable& table, int64_t timestamp_ms) {
  const TableMetadataPtr current = table.context().metadata;
  for (const SnapshotPtr& snapshot : current->ancestors(current->head())) {
    if (snapshot->timestamp_ms < timestamp_ms) return stage_rollback(table, snapshot->id);
  }
  fail(ErrorKind::NotFound, "the current snapshot has no ancestor from before {}",
       format_time(timestamp_ms));
}

RefMove set_current_snapshot(PendingTable& table, int64_t snapshot_id) {
  return stage_rollback(table, snapshot_id);
}

RefMove fast_forward(PendingTable& table, const std::string& branch, const std::string& to) {
  validate(branch, RefKind::Branch, {});
  const bool is_in_transaction = table.is_in_transaction();
  return stage_move(table, branch, [=](Attempt& attempt) {
    // A branch that the transaction made starts from main, and so has main's rivals.
    const bool has_same_rivals = branch == kMainBranch && attempt.start != attempt.latest &&
                                 !attempt.start->refs.contains(to) &&
                                 !attempt.latest->refs.contains(to);
    if (is_in_transaction && !has_same_rivals) check_unmoved(attempt, to);
    const TableMetadata& current = *attempt.table.metadata;
    const SnapshotPtr target = view_as_of(current, AtRef{to}).snapshot;
    if (!target) fail(ErrorKind::NotFound, "'{}' has no snapshot to move to", to);
    const SnapshotPtr head = current.head(branch);
    if (head && !is_ancestor(current, head->id, target)) {
      throw Error(ErrorKind::InvalidArgument,
                  format_text("'{}' has commits that '{}' lacks", branch, to),
                  {.hint = "Cherry-pick the snapshots, or replace the branch."});
    }
    return move_branch(current, branch, target->id);
  });
}

}  // namespace bergy
