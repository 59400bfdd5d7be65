// A table's snapshots and refs.

#include <algorithm>

#include "format/snapshot_graph.h"
#include "plan/commit_files.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"
#include "server/guarded_catalog.h"
#include "server/routes/lookup.h"
#include "table/refs.h"

namespace bergy::server::console {
namespace {

using NamedRef = std::pair<const std::string, SnapshotRef>;

void write_ref_name(JsonWriter& out, const NamedRef& ref) {
  out.member("name", ref.first);
  out.member("kind", ref.second.kind == RefKind::Branch ? "branch" : "tag");
}

std::vector<const NamedRef*> main_first(const TableMetadata& table) {
  std::vector<const NamedRef*> refs;
  for (const NamedRef& ref : table.refs) {
    refs.insert(ref.first == kMainBranch ? refs.begin() : refs.end(), &ref);
  }
  return refs;
}

class HistoryWriter {
 public:
  explicit HistoryWriter(const TableMetadata& table) : graph_(table), refs_(main_first(table)) {}

  const SnapshotGraph& graph() const { return graph_; }

  void write_item(JsonWriter& out, const Snapshot& snapshot) const {
    write_snapshot(out, snapshot);
    write_nullable(out, "branch", graph_.branch_of(snapshot));
    std::vector<const NamedRef*> own = refs_;
    std::erase_if(own, [&](const NamedRef* ref) { return ref->second.snapshot_id != snapshot.id; });
    write_objects(out, "refs", own, [&](const NamedRef* ref) { write_ref_name(out, *ref); });
  }

  void write_refs(JsonWriter& out) const {
    write_objects(out, "refs", refs_, [&](const NamedRef* named) {
      const SnapshotRef& ref = named->second;
      const Snapshot* head = graph_.find(ref.snapshot_id);
      write_ref_name(out, *named);
      write_id(out, "snapshotId", ref.snapshot_id);
      out.member("time", head != nullptr ? head->timestamp_ms : 0);
      write_nullable(out, "maxRefAgeMs", ref.retention.max_ref_age_ms);
      write_nullable(out, "maxSnapshotAgeMs", ref.retention.max_snapshot_age_ms);
      write_nullable(out, "minSnapshotsToKeep", ref.retention.min_snapshots_to_keep);
    });
  }

 private:
  SnapshotGraph graph_;
  std::vector<const NamedRef*> refs_;
};

std::vector<const Snapshot*> history_of(const TableMetadata& table, const std::string& ref) {
  if (!table.refs.contains(ref) && ref != kMainBranch) {
    fail(ErrorKind::NotFound, "there is no branch or tag '{}'", ref);
  }
  std::vector<const Snapshot*> snapshots;
  for (const SnapshotPtr& one : table.ancestors(table.head(ref))) snapshots.push_back(one.get());
  return snapshots;
}

// Commits what `stage` does with the body's snapshot, if the table is the one that the body saw.
Response change_refs(const Call& call, const std::function<void(PendingTable&, int64_t)>& stage) {
  const Json& seen = (*call.body)["seen"];
  const int64_t snapshot_id = parse_snapshot_id((*call.body)["snapshotId"].view());
  call.note += format_text("snapshot {}", snapshot_id);

  LoadedTable start = require_table(call, call.name);
  start.io = context_of(call, start).io;
  check_is_same_table(*start.metadata, seen["uuid"]);
  PendingCommit commit(guarded_catalog(call.services), call.services.runtime);
  PendingTable& table = commit.add(call.name, std::move(start));
  stage(table, snapshot_id);
  commit.commit();
  return object_response([&](JsonWriter& out) { write_seen(out, *table.latest().metadata); });
}

}  // namespace

Response list_snapshots(Console& /*console*/, const Call& call) {
  Window window = window_of(call);
  const TableMetadataPtr table = require_table(call, call.name).metadata;
  const HistoryWriter history(*table);
  const std::string ref = text_property(call.query, "ref");
  const std::vector<const Snapshot*> snapshots =
      ref.empty() ? history.graph().newest_first() : history_of(*table, ref);
  if (const std::string around = text_property(call.query, "around"); !around.empty()) {
    const auto place = std::ranges::find(snapshots, parse_snapshot_id(around), &Snapshot::id);
    if (place == snapshots.end())
      fail(ErrorKind::NotFound, "this history has no snapshot {}", around);
    window.offset = (place - snapshots.begin()) / window.limit * window.limit;
  }
  return object_response([&](JsonWriter& out) {
    write_page(out, window, snapshots, [&](const Snapshot* one) { history.write_item(out, *one); });
    write_seen(out, *table);
    history.write_refs(out);
  });
}

Response describe_snapshot(Console& /*console*/, const Call& call) {
  const TableMetadataPtr table = require_table(call, call.name).metadata;
  const SnapshotPtr snapshot = table->snapshot(parse_snapshot_id(call.parameter));
  return object_response([&](JsonWriter& out) {
    HistoryWriter(*table).write_item(out, *snapshot);
    write_seen(out, *table);
    write_properties(out, "summary", snapshot->summary.to_properties());
    write_text_or_null(out, "manifestList", snapshot->manifest_list);
    out.member("commitsUndone", commits_undone_by_moving_to(*table, snapshot));
  });
}

Response list_changes(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const std::string_view only = chosen_only(call, {"added", "removed"});
  const TableContext table = context_of(call, require_table(call, call.name));
  const SnapshotPtr snapshot = table.metadata->snapshot(parse_snapshot_id(call.parameter));
  CommitFilesRequest request{.offset = window.offset, .limit = window.limit};
  if (!only.empty()) request.only = only == "added" ? EntryStatus::Added : EntryStatus::Deleted;
  const CommitFiles files = files_of_commit(table, *snapshot, request);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, files.wanted, files.page, [&](const ManifestEntry& entry) {
      write_file(out, *table.metadata, entry.file);
      out.member("change", entry.status == EntryStatus::Added ? "added" : "removed");
    });
    out.member("addedFiles", files.added);
    out.member("removedFiles", files.removed);
  });
}

Response roll_back(Console& /*console*/, const Call& call) {
  const std::optional<int64_t> seen_head =
      (*call.body)["seen"].optional("currentSnapshotId", &Json::view).transform(parse_snapshot_id);
  return change_refs(call, [&](PendingTable& table, int64_t snapshot_id) {
    if (id_of(table.context().metadata->head()) != seen_head) {
      throw Error(ErrorKind::Conflict,
                  "the table's current snapshot has changed since the page was drawn",
                  {.hint = "Nothing was changed. Look at the history again."});
    }
    const RefMove move = set_current_snapshot(table, snapshot_id);
    if (move.previous) call.note += format_text(" in place of {}", *move.previous);
  });
}

Response create_tag(Console& /*console*/, const Call& call) {
  const std::string name = (*call.body)["name"].text();
  call.note = format_text("tag '{}' on ", displayable(name));
  return change_refs(call, [&](PendingTable& table, int64_t snapshot_id) {
    create_ref(table, name, RefKind::Tag, {.snapshot_id = snapshot_id});
  });
}

}  // namespace bergy::server::console
