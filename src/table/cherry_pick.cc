#include "table/cherry_pick.h"

#include "commit/conflicts.h"
#include "commit/snapshot_change.h"
#include "table/refs.h"

namespace bergy {
namespace {

void refuse_if_published(const TableMetadata& table, const Snapshot& source) {
  const auto wap_id = source.summary.get("wap.id");
  // A copy of a snapshot has the same files as its original.
  const int64_t origin = source.summary.count("source-snapshot-id").value_or(source.id);
  for (const SnapshotPtr& ancestor : table.ancestors(table.head())) {
    const auto copied = ancestor->summary.count("source-snapshot-id");
    if (ancestor->id == source.id || ancestor->id == origin || copied == source.id ||
        copied == origin) {
      fail(ErrorKind::AlreadyExists, "snapshot {} is already on the main branch, as snapshot {}",
           source.id, ancestor->id);
    }
    if (wap_id && (ancestor->summary.get("wap.id") == wap_id ||
                   ancestor->summary.get("published-wap-id") == wap_id)) {
      fail(ErrorKind::AlreadyExists, "'{}' was already published, as snapshot {}", *wap_id,
           ancestor->id);
    }
  }
}

// An overwrite is repeated only if its partitions are as it found them.
void check_partitions_unchanged(const TableContext& table, const Snapshot& source,
                                const SnapshotChange& change) {
  const TableMetadata& current = *table.metadata;
  if (source.parent_id && !is_ancestor(current, *source.parent_id, current.head())) {
    fail(ErrorKind::InvalidArgument,
         "snapshot {} overwrote a state that is not in the main branch's history", source.id);
  }
  std::vector<SnapshotPtr> since;
  for (const SnapshotPtr& ancestor : current.ancestors(current.head())) {
    if (ancestor->id == source.parent_id) break;
    since.push_back(ancestor);
  }
  RowChecks checks;
  for (const DataFile& file : change.added) {
    checks.scope.partitions.emplace(file.spec_id, file.partition);
  }
  check_rows(table, since, checks);
}

SnapshotChange repeat(const Attempt& attempt, const Snapshot& source) {
  const bool is_append = source.operation == Operation::Append;
  if (!is_append && source.summary.get("replace-partitions") != "true") {
    throw Error(ErrorKind::InvalidArgument,
                format_text("snapshot {} is not an append, a dynamic overwrite or a child of the "
                            "current snapshot, so it cannot be cherry-picked",
                            source.id),
                {.hint = "Make the change again on the current snapshot."});
  }
  SnapshotChange change{.planned_on = attempt.latest,
                        .summary = {{"source-snapshot-id", std::to_string(source.id)}}};
  if (const auto wap_id = source.summary.get("wap.id")) {
    change.summary["published-wap-id"] = *wap_id;
  }
  for (ManifestEntry& entry : changes_of(attempt.table, source)) {
    auto& files = entry.status == EntryStatus::Added ? change.added : change.removed;
    if (entry.file.content == FileContent::Data) files.push_back(std::move(entry.file));
  }
  if (!is_append) check_partitions_unchanged(attempt.table, source, change);
  return change;
}

}  // namespace

RefMove cherry_pick(PendingTable& table, int64_t snapshot_id) {
  const std::string main(kMainBranch);
  auto pick = [=, producer = SnapshotProducer(table.context())](Attempt& attempt) mutable {
    const TableMetadata& current = *attempt.table.metadata;
    const SnapshotPtr source = current.snapshot(snapshot_id);
    refuse_if_published(current, *source);
    const auto schema = std::ranges::find(current.schemas, source->schema_id, &Schema::id);
    const SnapshotPtr head = current.head();
    if (schema != current.schemas.end()) {
      check_readable(*schema, current);
      // Replacing a table cuts main's history.
      if (!source->parent_id || !is_ancestor(current, *source->parent_id, head)) {
        check_not_replaced(*schema, current);
      }
    }
    if (source->parent_id == (head ? std::optional(head->id) : std::nullopt)) {
      return move_branch(current, main, snapshot_id);
    }
    return producer.produce(attempt, repeat(attempt, *source));
  };
  RefMove move = stage_move(table, main, std::move(pick));
  move.source = snapshot_id;
  return move;
}

RefMove publish_changes(PendingTable& table, const std::string& wap_id) {
  std::vector<SnapshotPtr> staged = table.context().metadata->snapshots;
  std::erase_if(staged, [&](const SnapshotPtr& s) { return s->summary.get("wap.id") != wap_id; });
  if (staged.empty()) fail(ErrorKind::NotFound, "no snapshot was staged as '{}'", wap_id);
  if (staged.size() > 1) {
    throw Error(ErrorKind::InvalidArgument,
                format_text("{} snapshots were staged as '{}'", staged.size(), wap_id),
                {.hint = "Cherry-pick the one that you want by its id."});
  }
  return cherry_pick(table, staged.front()->id);
}

}  // namespace bergy
