#include "commit/append_rebase.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/error.h"
#include "base/uuid.h"
#include "catalog/rest/extensions.h"
#include "commit/manifest_factory.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"

namespace bergy {
namespace {

// Whether the commit relies on this very table, and on the branch being at the snapshot's parent.
bool builds_on_branch(const TableCommit& commit, const std::string& branch,
                      const Snapshot& snapshot) {
  bool names_table = false;
  bool names_parent = false;
  for (const TableRequirement& requirement : commit.requirements) {
    names_table |= std::holds_alternative<require::Uuid>(requirement);
    const auto* ref = std::get_if<require::Ref>(&requirement);
    if (ref == nullptr || ref->name != branch) continue;
    if (ref->snapshot_id != snapshot.parent_id) return false;
    names_parent = true;
  }
  return names_table && names_parent;
}

// Without a parent, the branch's whole history must be known: an expired part of it could be this
// same append, sent twice.
bool descends_from(const TableMetadata& table, const SnapshotPtr& head,
                   std::optional<int64_t> parent_id) {
  const std::vector<SnapshotPtr> line = table.ancestors(head);
  if (!parent_id) return line.empty() || !line.back()->parent_id;
  return std::ranges::any_of(line, [&](const SnapshotPtr& one) { return one->id == *parent_id; });
}

// Whether every entry adds a data file, and leaves its numbers to the manifest list.
bool only_adds(const TableContext& table, ManifestFile manifest) {
  // Under numbers that no table has, an entry that brings its own stands out.
  constexpr int64_t kProbe = std::numeric_limits<int64_t>::max() / 2;
  manifest.sequence_number = manifest.min_sequence_number = kProbe;
  manifest.first_row_id = kProbe;
  int64_t rows = 0;
  bool adds = true;
  read_manifest(table, manifest, {.include_deleted = true, .metrics_for = kNoMetrics},
                [&](ManifestEntry&& entry) {
                  adds =
                      adds && entry.status == EntryStatus::Added &&
                      entry.file.content == FileContent::Data &&
                      entry.snapshot_id == manifest.added_snapshot_id &&
                      entry.file.first_row_id >= kProbe &&
                      (table.metadata->format_version == 1 ||
                       (entry.sequence_number == kProbe && entry.file_sequence_number == kProbe)) &&
                      !__builtin_add_overflow(rows, entry.file.record_count, &rows);
                });
  return adds && manifest.added_rows.value_or(rows) == rows;
}

// The manifests that `snapshot` adds, if it keeps all of its parent's that have a live file.
std::optional<std::vector<ManifestFile>> manifests_added(const TableContext& table,
                                                         const Snapshot& snapshot) {
  std::unordered_map<std::string, ManifestFile> inherited;
  if (snapshot.parent_id) {
    for (const ManifestFile& manifest :
         read_manifest_list(table, *table.metadata->snapshot(*snapshot.parent_id))) {
      inherited.emplace(manifest.path, manifest);
    }
  }
  std::vector<ManifestFile> added;
  for (ManifestFile& manifest : read_manifest_list(table, snapshot)) {
    if (const auto kept = inherited.extract(manifest.path)) {
      if (kept.mapped().sequence_number != manifest.sequence_number) return std::nullopt;
    } else if (manifest.added_snapshot_id != snapshot.id ||
               manifest.content != ManifestContent::Data ||
               manifest.sequence_number != snapshot.sequence_number) {
      return std::nullopt;
    } else {
      added.push_back(std::move(manifest));
    }
  }
  const auto is_live = [](const auto& dropped) { return dropped.second.may_have_live_files(); };
  if (std::ranges::any_of(inherited, is_live)) return std::nullopt;
  return added;
}

// A total that `head` lacks stays unknown.
Summary summary_after(const Summary& own, const Snapshot* head, size_t manifests_kept) {
  constexpr std::string_view kTotal = "total-";
  Properties summary;
  own.for_each([&](const Summary::Entry& entry) {
    const auto& [key, value] = entry;
    if (key == "manifests-kept") {
      summary.emplace(key, std::to_string(manifests_kept));
    } else if (!key.starts_with(kTotal)) {
      summary.emplace(key, value);
    } else if (std::optional<int64_t> total = head != nullptr ? head->summary.count(key) : 0) {
      const int64_t added =
          own.count(format_text("added-{}", key.substr(kTotal.size()))).value_or(0);
      if (!__builtin_add_overflow(*total, added, &*total))
        summary.emplace(key, std::to_string(*total));
    }
  });
  return Summary(summary);
}

Snapshot with_new_parent(const TableContext& table, Snapshot snapshot, const Snapshot* head) {
  const TableMetadata& metadata = *table.metadata;
  place_after(head, table, snapshot);
  if (metadata.format_version >= 3) snapshot.first_row_id = metadata.next_row_id;
  snapshot.manifest_list = metadata_file_location(
      metadata, format_text("snap-{}-{}.avro", snapshot.id, random_uuid(*table.runtime.random)));
  return snapshot;
}

}  // namespace

AppendRebase::AppendRebase(const TableCommit& commit) : commit_(commit) {
  if (commit.updates.size() != 2) return;
  const auto* added = std::get_if<update::AddSnapshot>(&commit.updates.front());
  branch_ = std::get_if<update::SetRef>(&commit.updates.back());
  if (added == nullptr || branch_ == nullptr) return;
  const Snapshot& snapshot = *added->snapshot;
  if (snapshot.operation == Operation::Append && !snapshot.manifest_list.empty() &&
      branch_->ref.kind == RefKind::Branch && branch_->ref.snapshot_id == snapshot.id &&
      builds_on_branch(commit, branch_->name, snapshot)) {
    snapshot_ = added->snapshot;
  }
}

bool AppendRebase::is_allowed(const TableMetadata& table) const {
  return snapshot_ &&
         (snapshot_->summary.get(rest::kBlindAppendMark) == "true" ||
          equals_ignoring_case(text_property(table.properties, kRebaseAppendsProperty), "true"));
}

// Whether the table is still what the append was written for.
bool AppendRebase::fits(const TableMetadata& table) const {
  const auto ref = table.refs.find(branch_->name);
  if (ref != table.refs.end() &&
      (ref->second.kind != RefKind::Branch || ref->second.retention != branch_->ref.retention)) {
    return false;
  }
  return snapshot_->schema_id == table.current_schema_id &&
         (snapshot_->sequence_number == 0) == (table.format_version == 1) &&
         snapshot_->first_row_id.has_value() == (table.format_version >= 3) &&
         !table.find_snapshot(snapshot_->id) &&
         descends_from(table, table.head(branch_->name), snapshot_->parent_id);
}

bool AppendRebase::is_pure(const TableContext& table) {
  if (is_pure_) return *is_pure_;
  is_pure_ = false;
  try {
    std::optional<std::vector<ManifestFile>> added = manifests_added(table, *snapshot_);
    if (!added) return false;
    for (ManifestFile& manifest : *added) {
      if (!only_adds(table, manifest)) return false;
      manifest.sequence_number = manifest.min_sequence_number = kUnassignedSequenceNumber;
      manifest.first_row_id.reset();
    }
    added_ = *std::move(added);
  } catch (const Error&) {
    return false;  // What cannot be read is not proven.
  }
  is_pure_ = true;
  return true;
}

void AppendRebase::prepare(const TableContext& table) {
  if (is_allowed(*table.metadata) && fits(*table.metadata)) is_pure(table);
}

std::optional<AppendRebase::Rebased> AppendRebase::onto(const TableContext& table) {
  const TableMetadata& metadata = *table.metadata;
  if (!is_allowed(metadata)) return std::nullopt;
  const SnapshotPtr head = metadata.head(branch_->name);
  const bool is_behind =
      (head ? std::optional(head->id) : std::nullopt) != snapshot_->parent_id ||
      (metadata.format_version >= 2 && snapshot_->sequence_number <= metadata.last_sequence_number);
  const auto has_other_spec = [&](const ManifestFile& manifest) {
    return manifest.spec_id != metadata.default_spec_id;
  };
  if (!is_behind || !fits(metadata) || !is_pure(table) ||
      std::ranges::any_of(added_, has_other_spec)) {
    return std::nullopt;
  }

  Snapshot snapshot = with_new_parent(table, *snapshot_, head.get());
  Rebased rebased{.commit = commit_, .manifest_list = snapshot.manifest_list};
  rebased.commit.exact_base.clear();
  for (TableRequirement& requirement : rebased.commit.requirements) {
    auto* ref = std::get_if<require::Ref>(&requirement);
    if (ref != nullptr && ref->name == branch_->name) ref->snapshot_id = snapshot.parent_id;
  }
  std::vector<ManifestFile> manifests;
  if (head) manifests = read_manifest_list(table, *head);
  std::erase_if(manifests, std::not_fn(&ManifestFile::may_have_live_files));
  snapshot.summary = summary_after(snapshot.summary, head.get(), manifests.size());
  manifests.append_range(added_);
  const int64_t row_ids = write_manifest_list(table, snapshot, std::move(manifests));
  if (metadata.format_version >= 3) snapshot.added_rows = row_ids;
  rebased.commit.updates.front() =
      update::AddSnapshot{std::make_shared<const Snapshot>(std::move(snapshot))};
  return rebased;
}

}  // namespace bergy
