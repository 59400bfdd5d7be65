#include <algorithm>

#include "commit/conflicts.h"
#include "commit/pending_commit.h"

namespace bergy {
namespace {

// The other updates, such as a new column, property or tag, may follow any rival that their
// requirements allow, and so do not have to win a race on a busy table.
bool touches_history(const TableMetadata& base, const TableUpdate& update) {
  if (const auto* set = std::get_if<update::SetRef>(&update)) return base.refs.contains(set->name);
  return std::holds_alternative<update::AddSnapshot>(update) ||
         std::holds_alternative<update::RemoveSnapshots>(update) ||
         std::holds_alternative<update::RemoveSchemas>(update) ||
         std::holds_alternative<update::RemoveSpecs>(update);
}

std::vector<SnapshotPtr> snapshots_added_by(const TableUpdates& updates) {
  std::vector<SnapshotPtr> snapshots;
  for (const TableUpdate& update : updates) {
    if (const auto* added = std::get_if<update::AddSnapshot>(&update)) {
      snapshots.push_back(added->snapshot);
    }
  }
  return snapshots;
}

// Whether it settles main, or holds some branch at main's head, which expiry then spares.
bool guards(const Snapshot& main, const TableRequirement& requirement) {
  const auto* ref = std::get_if<require::Ref>(&requirement);
  return ref != nullptr && (ref->name == kMainBranch || ref->snapshot_id == main.id);
}

}  // namespace

LoadedTable same_table(const Identifier& name, const TableMetadata& known,
                       std::optional<LoadedTable> latest) {
  // A version 1 table may have had no UUID until a rival gave it one.
  if (latest && (known.uuid.empty() || latest->metadata->uuid == known.uuid)) {
    return std::move(*latest);
  }
  fail(ErrorKind::NotFound, "table '{}' was {} since it was loaded", to_string(name),
       latest ? "dropped and another made under its name" : "dropped or renamed");
}

PendingTable::PendingTable(Identifier name, LoadedTable start, Runtime runtime,
                           std::optional<Isolation> isolation)
    : name_(std::move(name)),
      runtime_(std::move(runtime)),
      isolation_(isolation),
      start_(start.metadata),
      latest_(std::move(start)),
      staged_{.metadata = start_} {}

Isolation PendingTable::isolation(std::string_view property) const {
  if (isolation_) return *isolation_;
  const std::string level = text_property(staged_.metadata->properties, property, "serializable");
  if (equals_ignoring_case(level, "serializable")) return Isolation::Serializable;
  if (equals_ignoring_case(level, "snapshot")) return Isolation::Snapshot;
  fail(ErrorKind::InvalidArgument, "property '{}' must be serializable or snapshot, not '{}'",
       property, level);
}

Attempt PendingTable::attempt() {
  return {.start = start_,
          .latest = latest_.metadata,
          .table = context(),
          .written = written_,
          .used = staged_.used,
          .added_data_files = staged_.added_data_files};
}

void PendingTable::run(const Action& action) {
  Attempt current = attempt();
  const TableUpdates updates = action(current);
  if (updates.empty()) return;
  staged_.metadata = std::make_shared<const TableMetadata>(
      apply_updates(staged_.metadata.get(), updates, runtime_.clock->now_ms()));
  staged_.updates.insert(staged_.updates.end(), updates.begin(), updates.end());
}

void PendingTable::stage(Action action) {
  run(action);
  actions_.push_back(std::move(action));
}

void PendingTable::atomically(const std::function<void()>& work) {
  Staged before = staged_;
  const size_t actions = actions_.size();
  try {
    work();
  } catch (...) {
    staged_ = std::move(before);
    actions_.resize(actions);
    throw;
  }
}

void PendingTable::record_read(const std::string& branch, const Filter& filter) {
  if (isolation_ != Isolation::Serializable || !start_) return;
  const std::scoped_lock lock(reads_mutex_);
  reads_[branch].push_back(filter);
}

void PendingTable::check_reads() {
  if (reads_.empty()) return;
  for_each_field(start_->schema().fields, [&](const Field& field) {
    if (latest_.metadata->schema().find(field.id) == nullptr) {
      fail(ErrorKind::Conflict, "column '{}' was dropped after the table was read", field.name);
    }
  });
  for (const auto& [branch, filters] : reads_) {
    check_rows(context(), rivals_of(attempt(), branch), {.scope = {.filter = any_of(filters)}});
  }
}

void PendingTable::check_files_remain() {
  const std::unordered_set<std::string_view> used(staged_.used.begin(), staged_.used.end());
  std::vector<std::string> files = written_.all();
  std::erase_if(files, [&](const std::string& location) { return !used.contains(location); });
  parallel_for(runtime_, files.size(), [&](size_t i) {
    if (latest_.io->exists(files[i])) return;
    throw Error(ErrorKind::Conflict, "a file of the transaction was removed while it was open",
                {.table = to_string(name_),
                 .file = files[i],
                 .hint = "Nothing was committed. Begin again, and commit before maintenance "
                         "takes the files for orphans."});
  });
}

void PendingTable::rebase(std::optional<LoadedTable> latest) {
  if (!start_) {
    if (latest) fail(ErrorKind::AlreadyExists, "table '{}' already exists", to_string(name_));
    return;
  }
  // A table that was only looked up, or read under snapshot isolation, may change or go.
  if (actions_.empty() && reads_.empty() && isolation_) return;
  LoadedTable next = same_table(name_, *start_, std::move(latest));
  if (next.metadata_location == latest_.metadata_location) return;

  latest_ = std::move(next);
  staged_ = {.metadata = latest_.metadata};
  with_context({.table = to_string(name_)}, [&] {
    check_reads();
    for (const Action& action : actions_) run(action);
  });
}

TableCommit PendingTable::to_commit() const {
  const TableMetadata* base = latest_.metadata.get();
  TableCommit commit{.table = name_, .updates = staged_.updates};
  if (!commit.updates.empty() || !reads_.empty()) {
    commit.requirements = requirements_for(base, commit.updates);
  }
  if (base == nullptr) return commit;
  const auto touches = [&](const TableUpdate& update) { return touches_history(*base, update); };
  if (std::ranges::any_of(commit.updates, touches)) commit.exact_base = latest_.metadata_location;

  // For a catalog that knows no exact base, the rest come as close to one as requirements can.
  const auto require_head = [&](const std::string& branch) {
    const SnapshotPtr head = base->head(branch);
    commit.requirements.emplace_back(
        require::Ref{branch, head ? std::optional(head->id) : std::nullopt});
  };
  const std::vector<SnapshotPtr> added = snapshots_added_by(commit.updates);
  // Rows were written for a schema and a spec, which no update says.
  if (!added.empty() || !reads_.empty()) {
    commit.requirements.emplace_back(require::CurrentSchemaId{base->current_schema_id});
  }
  if (!added.empty())
    commit.requirements.emplace_back(require::DefaultSpecId{base->default_spec_id});
  // A staged snapshot, or the first of a branch, has main's manifests, which expiry could delete.
  if (const SnapshotPtr main = base->head();
      main && std::ranges::contains(added, main->id, &Snapshot::parent_id) &&
      std::ranges::none_of(commit.requirements, std::bind_front(guards, std::cref(*main)))) {
    require_head(std::string(kMainBranch));
  }
  // These make the check of the reads atomic with the swap.
  for (const auto& [branch, filters] : reads_) require_head(branch);
  return commit;
}

bool PendingTable::is_in(const TableMetadata& table) const {
  if (!start_) return staged_.metadata && table.uuid == staged_.metadata->uuid;
  return std::ranges::any_of(snapshots_added_by(staged_.updates), [&](const SnapshotPtr& added) {
    return table.find_snapshot(added->id) != nullptr;
  });
}

bool PendingTable::leaves_a_trace() const { return staged_.metadata && is_in(*staged_.metadata); }

void PendingTable::set_committed(LoadedTable result) noexcept {
  latest_ = std::move(result);
  // A snapshot that the catalog rebased keeps its manifests, and has a list of the catalog's.
  for (const TableUpdate& update : staged_.updates) {
    const auto* added = std::get_if<update::AddSnapshot>(&update);
    if (added == nullptr) continue;
    const Snapshot& sent = *added->snapshot;
    const SnapshotPtr kept = latest_.metadata->find_snapshot(sent.id);
    // By the file's name alone, since a catalog may spell the same location another way.
    const std::string_view list = sent.manifest_list;
    if (kept && !kept->manifest_list.empty() &&
        !kept->manifest_list.contains(list.substr(list.rfind('/') + 1))) {
      std::erase(staged_.used, sent.manifest_list);
    }
  }
}

void PendingTable::discard_unused() noexcept {
  try {
    const std::unordered_set<std::string_view> used(staged_.used.begin(), staged_.used.end());
    std::vector<std::string> unused = written_.take();
    std::erase_if(unused, [&](const std::string& location) { return used.contains(location); });
    if (!unused.empty()) latest_.io->discard(unused);
  } catch (const std::bad_alloc&) {
    return;  // The files stay as orphans.
  }
}

}  // namespace bergy
