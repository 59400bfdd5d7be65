#include "commit/conflicts.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "plan/delete_index.h"
#include "plan/scan_plan.h"

namespace bergy {
namespace {

// Vectors share a Puffin file, and differ in their offset.
using FileIdentity = std::pair<std::string, std::optional<int64_t>>;

[[noreturn]] void conflict(const std::string& message) {
  throw Error(ErrorKind::Conflict, message,
              {.hint = "Nothing was committed. Run the change again on the latest version."});
}

[[noreturn]] void conflict(const Snapshot& rival, const std::string& deed) {
  conflict(format_text("snapshot {} ({}) was committed meanwhile and {}", rival.id,
                       to_string(rival.operation.value_or(Operation::Overwrite)), deed));
}

bool in_partitions(const RowScope& scope, const DataFile& file) {
  const auto first_of_spec = scope.partitions.lower_bound({file.spec_id, {}});
  if (first_of_spec == scope.partitions.end() || first_of_spec->first != file.spec_id) return true;
  return scope.partitions.contains({file.spec_id, file.partition});
}

bool is_tolerated(const FileChecks& checks, const Snapshot& rival, const DataFile& deletes) {
  if (deletes.content == FileContent::EqualityDeletes) {
    if (checks.allow_equality_deletes) return true;
  } else if (checks.adds_vectors) {
    return false;
  }
  return rival.operation == Operation::Replace ||
         (rival.operation == Operation::Delete && checks.allow_plain_deletes);
}

// Whether one of the delete files that `rival` added applies to a data file in the scope. The
// metrics of position deletes say nothing about their rows, but those of their data files do.
bool deletes_reach(const TableContext& table, const SnapshotPtr& rival,
                   const std::set<FileIdentity>& deletes, const RowScope& scope) {
  bool reached = false;
  plan_scan(table, {rival, scope.filter, kNoMetrics}, [&](ScanTask&& task) {
    reached = reached || (in_partitions(scope, task.file) &&
                          std::ranges::any_of(task.deletes, [&](const auto& file) {
                            return deletes.contains({file->path, file->content_offset});
                          }));
  });
  return reached;
}

// Whether values stored as `written` can be read as `current`.
void check_fields(std::span<const Field> written, std::span<const Field> current, int version) {
  for (const Field& field : current) {
    const auto stored = std::ranges::find(written, field.id, &Field::id);
    bool fits = !field.required || !field.initial_default.is_null();
    if (stored != written.end()) {
      const bool same_kind = stored->type.kind == field.type.kind;
      fits = (stored->required || !field.required) &&
             (field.type.is_nested()
                  ? same_kind
                  : stored->type == field.type || can_promote(stored->type, field.type, version));
      if (fits) check_fields(stored->type.fields, field.type.fields, version);
    }
    if (!fits) {
      conflict(format_text("column '{}' was redefined after the rows were written", field.name));
    }
  }
}

}  // namespace

SnapshotPtr branch_base(const TableMetadata& table, std::string_view branch) {
  return table.refs.contains(branch) ? table.head(branch) : table.head();
}

std::vector<SnapshotPtr> rivals_of(const Attempt& attempt, std::string_view branch) {
  if (attempt.start == attempt.latest) return {};
  const SnapshotPtr first_read = branch_base(*attempt.start, branch);
  const SnapshotPtr head = branch_base(*attempt.latest, branch);
  const auto since = first_read ? std::optional(first_read->id) : std::nullopt;

  std::vector<SnapshotPtr> rivals;
  auto reached = head ? std::optional(head->id) : std::nullopt;
  for (const SnapshotPtr& snapshot : attempt.latest->ancestors(head)) {
    if (reached == since) break;
    rivals.push_back(snapshot);
    reached = snapshot->parent_id;
  }
  if (reached != since) {
    conflict(format_text("branch '{}' was rolled back, replaced or expired meanwhile", branch));
  }
  std::ranges::reverse(rivals);
  return rivals;
}

std::vector<ManifestEntry> changes_of(const TableContext& table, const Snapshot& snapshot,
                                      const Filter& filter) {
  const EntrySelection selection{.filter = filter, .include_deleted = true};
  std::vector<ManifestEntry> changes;
  for (const ManifestFile& manifest : read_manifest_list(table, snapshot)) {
    if (manifest.added_snapshot_id != snapshot.id) continue;
    if (manifest.added_files == 0 && manifest.deleted_files == 0) continue;
    read_manifest(table, manifest, selection, [&](ManifestEntry&& entry) {
      if (entry.status != EntryStatus::Existing && entry.snapshot_id == snapshot.id) {
        changes.push_back(std::move(entry));
      }
    });
  }
  return changes;
}

void check_rows(const TableContext& table, std::span<const SnapshotPtr> rivals,
                const RowChecks& checks) {
  if (!checks.no_added_rows && !checks.no_removed_rows) return;
  const auto rows = [&] {
    if (!checks.scope.partitions.empty()) return std::string("rows of the same partitions");
    if (checks.scope.filter.is_always(true)) return std::string("rows");
    return "rows that may match " + to_string(checks.scope.filter, table.metadata->schema());
  };
  for (const SnapshotPtr& rival : rivals) {
    if (rival->operation == Operation::Replace) continue;
    if (rival->operation == Operation::Append && !checks.no_added_rows) continue;
    std::set<FileIdentity> deletes;
    for (const ManifestEntry& entry : changes_of(table, *rival, checks.scope.filter)) {
      if (!in_partitions(checks.scope, entry.file)) continue;
      const bool is_data = entry.file.content == FileContent::Data;
      const bool is_added = entry.status == EntryStatus::Added;
      if (is_data && is_added && checks.no_added_rows) conflict(*rival, "added " + rows());
      if (is_data == is_added || !checks.no_removed_rows) continue;
      if (is_data) conflict(*rival, "changed " + rows());
      deletes.emplace(entry.file.path, entry.file.content_offset);
    }
    if (!deletes.empty() && deletes_reach(table, rival, deletes, checks.scope)) {
      conflict(*rival, "changed " + rows());
    }
  }
}

void check_files(const TableContext& table, std::span<const SnapshotPtr> rivals,
                 const FileChecks& checks) {
  if (checks.files.empty() || rivals.empty()) return;
  std::unordered_set<std::string_view> paths;
  for (const DataFile* file : checks.files) paths.insert(file->path);

  for (const SnapshotPtr& rival : rivals) {
    if (rival->operation == Operation::Append) continue;
    std::vector<ManifestEntry> deletes;
    for (ManifestEntry& entry : changes_of(table, *rival)) {
      if (entry.file.content == FileContent::Data) {
        if (entry.status == EntryStatus::Deleted && paths.contains(entry.file.path)) {
          conflict(*rival, format_text("removed '{}', which this changes too", entry.file.path));
        }
      } else if (entry.status == EntryStatus::Added && !is_tolerated(checks, *rival, entry.file)) {
        deletes.push_back(std::move(entry));
      }
    }
    if (deletes.empty()) continue;
    const DeleteIndex index(*table.metadata, std::move(deletes));
    for (const DataFile* file : checks.files) {
      // The files were there before the rival, so any of its deletes is late enough to apply.
      if (!index.deletes_for(*file, 0).empty()) {
        conflict(*rival, format_text("deleted rows of '{}', which this changes too", file->path));
      }
    }
  }
}

void check_readable(const Schema& written, const TableMetadata& table) {
  check_fields(written.fields, table.schema().fields, table.format_version);
}

void check_not_replaced(const Schema& written, const TableMetadata& table) {
  const auto lacks_some_of = [](const Schema& one, const Schema& other) {
    return std::ranges::any_of(other.fields,
                               [&](const Field& field) { return one.find(field.id) == nullptr; });
  };
  if (lacks_some_of(table.schema(), written) && lacks_some_of(written, table.schema())) {
    conflict("columns were replaced by others after the rows were written");
  }
}

void check_same_shape(const Attempt& attempt, const TableMetadata& written) {
  const TableMetadata& current = *attempt.table.metadata;
  if (attempt.start == attempt.latest) return;

  // Columns that this same commit adds get other ids if a rival added some first.
  const bool changes_schema = written.schema().fields != attempt.start->schema().fields ||
                              current.schema().fields != attempt.latest->schema().fields;
  if (changes_schema && written.schema().fields != current.schema().fields) {
    conflict("the schema was changed by another writer while rows were being written");
  }
  check_readable(written.schema(), current);
  check_not_replaced(written.schema(), current);
  if (!std::ranges::contains(current.specs, written.spec()) ||
      !std::ranges::contains(current.sort_orders, written.sort_order())) {
    conflict("the partitioning or order was changed while rows were being written");
  }
}

}  // namespace bergy
