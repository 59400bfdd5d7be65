#include "commit/snapshot_change.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/version.h"
#include "commit/change_totals.h"
#include "commit/file_removal.h"
#include "commit/manifest_merge.h"
#include "io/write_behind.h"
#include "manifest/manifest_list.h"

namespace bergy {
namespace {

int64_t fresh_snapshot_id(const TableContext& table) {
  while (true) {
    const auto id = static_cast<int64_t>(table.runtime.random->next() >> 1);
    if (id != 0 && !table.metadata->find_snapshot(id)) return id;
  }
}

void check_writable(const TableMetadata& table, const SnapshotChange& change) {
  if (table.properties.contains("encryption.key-id")) {
    fail(ErrorKind::Unsupported, "the table is encrypted, and Bergy does not support encryption");
  }
  const auto ref = table.refs.find(change.branch);
  if (ref != table.refs.end() && ref->second.kind == RefKind::Tag) {
    fail(ErrorKind::InvalidArgument, "'{}' is a tag, and only a branch can be written to",
         change.branch);
  }
}

// A rival's upgrade can make deletes that were right when they were written wrong.
void check_deletes_suit_version(const Attempt& attempt, const SnapshotChange& change) {
  const int version = attempt.table.metadata->format_version;
  for (const DataFile& file : change.added) {
    if (file.content == FileContent::Data) continue;
    const bool is_positional = file.content == FileContent::PositionDeletes;
    if (version >= 2 && (!is_positional || file.is_deletion_vector() == (version >= 3))) continue;
    const bool upgraded = attempt.start && attempt.start->format_version != version;
    fail(upgraded ? ErrorKind::Conflict : ErrorKind::InvalidArgument,
         "a table of format version {} cannot take {} such as '{}'", version,
         version == 1   ? "delete files"
         : version == 2 ? "deletion vectors"
                        : "position delete files",
         file.path);
  }
}

// A rival may have dropped a key column, and cleaned away every schema that had it.
void check_keys_are_known(const Attempt& attempt, const SnapshotChange& change) {
  for (const DataFile& file : change.added) {
    for (const int32_t id : file.equality_ids) {
      const auto has_it = [&](const Schema& schema) { return schema.find(id) != nullptr; };
      if (std::ranges::any_of(attempt.table.metadata->schemas, has_it)) continue;
      fail(attempt.start == attempt.latest ? ErrorKind::InvalidArgument : ErrorKind::Conflict,
           "the deletes in '{}' compare the column with id {}, which the table does not have",
           file.path, id);
    }
  }
}

void check_rivals(const Attempt& attempt, const SnapshotChange& change) {
  if (change.written_for) check_same_shape(attempt, *change.written_for);

  FileChecks checks{
      .allow_plain_deletes =
          !change.is_part_of_more &&
          !std::ranges::contains(change.added, FileContent::Data, &DataFile::content),
      .allow_equality_deletes = change.sequence_number.has_value(),
      .adds_vectors = std::ranges::any_of(change.added, &DataFile::is_deletion_vector)};
  for (const auto* files : {&change.removed, &change.targets}) {
    for (const DataFile& file : *files) {
      if (file.content == FileContent::Data) checks.files.push_back(&file);
    }
  }
  // A plain append depends on nothing, not even on the history that it was begun on.
  if (checks.files.empty() && !change.row_checks) return;

  Attempt since_planned = attempt;
  if (change.planned_on) since_planned.start = change.planned_on;
  const std::vector<SnapshotPtr> rivals = rivals_of(since_planned, change.branch);
  check_files(attempt.table, rivals, checks);
  if (change.row_checks) check_rows(attempt.table, rivals, *change.row_checks);
}

// A data file that one commit is given twice is listed once.
std::vector<const DataFile*> distinct_additions(Attempt& attempt, const SnapshotChange& change) {
  for (const DataFile& file : change.removed) attempt.added_data_files.erase(file.path);
  std::vector<const DataFile*> files;
  for (const DataFile& file : change.added) {
    if (file.content != FileContent::Data || attempt.added_data_files.insert(file.path).second) {
      files.push_back(&file);
    }
  }
  return files;
}

TableUpdates updates_for(const TableMetadata& table, const SnapshotChange& change,
                         Snapshot snapshot) {
  const auto existing = table.refs.find(change.branch);
  SnapshotRef ref = existing != table.refs.end() ? existing->second : SnapshotRef{};
  ref.snapshot_id = snapshot.id;

  TableUpdates updates{update::AddSnapshot{std::make_shared<const Snapshot>(std::move(snapshot))}};
  if (!change.stage_only) updates.emplace_back(update::SetRef{change.branch, ref});
  return updates;
}

}  // namespace

SnapshotProducer::SnapshotProducer(const TableContext& table)
    : snapshot_id_(fresh_snapshot_id(table)) {}

const std::vector<ManifestFile>& SnapshotProducer::manifests_adding(
    const ManifestFactory& factory, const std::vector<const DataFile*>& files,
    std::optional<int64_t> sequence_number) {
  std::vector<std::string> fingerprint{
      format_text("{} {}", factory.table().metadata->format_version, sequence_number.value_or(-1))};
  std::map<std::pair<ManifestContent, int32_t>, std::vector<const DataFile*>> groups;
  for (const DataFile* file : files) {
    fingerprint.push_back(file->path);
    const bool is_data = file->content == FileContent::Data;
    groups[{is_data ? ManifestContent::Data : ManifestContent::Deletes, file->spec_id}].push_back(
        file);
  }
  const bool are_stored = std::exchange(are_manifests_stored_, false);
  if (are_stored && fingerprint == added_fingerprint_) return added_manifests_;

  std::vector<ManifestFile> manifests;
  for (const auto& [key, group] : groups) {
    const auto written = factory.write(key.second, key.first, [&](const EntrySink& sink) {
      for (const DataFile* file : group) {
        ManifestEntry entry{
            .snapshot_id = snapshot_id_, .sequence_number = sequence_number, .file = *file};
        entry.file.first_row_id.reset();
        sink(entry);
      }
    });
    manifests.insert(manifests.end(), written.begin(), written.end());
  }
  added_fingerprint_ = std::move(fingerprint);
  added_manifests_ = std::move(manifests);
  return added_manifests_;
}

TableUpdates SnapshotProducer::produce(Attempt& attempt, const SnapshotChange& change) {
  const TableMetadata& table = *attempt.table.metadata;
  check_writable(table, change);
  check_deletes_suit_version(attempt, change);
  check_keys_are_known(attempt, change);
  check_rivals(attempt, change);

  const auto files = std::make_shared<WriteBehind>(attempt.table.io, attempt.table.runtime);
  Attempt writing = attempt;
  writing.table.io = files;
  const ManifestFactory factory(writing, snapshot_id_);
  const SnapshotPtr parent = branch_base(table, change.branch);
  std::vector<ManifestFile> manifests;
  if (parent) manifests = read_manifest_list(attempt.table, *parent);
  std::erase_if(manifests, std::not_fn(&ManifestFile::may_have_live_files));

  ChangeTotals totals;
  manifests = remove_files(factory, std::move(manifests), change, totals);
  const std::vector<const DataFile*> added = distinct_additions(attempt, change);
  for (const DataFile* file : added) {
    totals.add(*file);
    attempt.used.push_back(file->path);
  }
  // Last, so that a scan gives rows in the order in which they were added.
  std::ranges::copy(manifests_adding(factory, added, change.sequence_number),
                    std::back_inserter(manifests));
  manifests = merge_manifests(factory, std::move(manifests));

  Properties summary = totals.to_summary(parent.get());
  summary.insert(change.summary.begin(), change.summary.end());
  summary.insert({{"engine-name", "bergy"}, {"engine-version", std::string(version())}});
  Snapshot snapshot{.id = snapshot_id_,
                    .operation = change.is_rewrite ? Operation::Replace : totals.operation(),
                    .summary = Summary(summary),
                    .schema_id = table.current_schema_id};
  place_after(parent.get(), attempt.table, snapshot);
  factory.write_list(snapshot, manifests);
  files->finish();
  are_manifests_stored_ = true;
  return updates_for(table, change, std::move(snapshot));
}

Action snapshot_action(SnapshotProducer producer, SnapshotChange change) {
  return [producer = std::move(producer), change = std::move(change)](Attempt& attempt) mutable {
    return producer.produce(attempt, change);
  };
}

}  // namespace bergy
