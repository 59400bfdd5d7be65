#include "table/file_changes.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "data/adopt_files.h"
#include "format/name_mapping.h"
#include "io/location.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"

namespace bergy {
namespace {

[[noreturn]] void refuse(const DataFile& file, std::string_view why) {
  fail(ErrorKind::InvalidArgument, "cannot add '{}': {}", file.path, why);
}

void validate_file(const DataFile& file) {
  if (file.path.empty()) refuse(file, "it has no path");
  if (file.record_count < 0 || file.size_bytes <= 0)
    refuse(file, "it needs a row count and a size");
  if (file.content == FileContent::EqualityDeletes && file.equality_ids.empty()) {
    refuse(file, "equality deletes need the ids of their columns");
  }
  if (file.is_deletion_vector() &&
      (!file.referenced_data_file || !file.content_offset || !file.content_size_bytes)) {
    refuse(file, "a deletion vector needs its data file, offset and size");
  }
}

void validate(const FileChange& files) {
  std::unordered_set<std::string_view> targets;
  for (const DataFile& file : files.targets) targets.insert(file.path);
  for (const DataFile& file : files.added) {
    validate_file(file);
    if (file.content == FileContent::PositionDeletes &&
        (file.referenced_data_file ? !targets.contains(*file.referenced_data_file)
                                   : targets.empty())) {
      refuse(file, "the data files that it deletes from must be listed as targets");
    }
  }
}

// One spelling for the many that a local file has.
std::string comparable(const std::string& location) {
  const auto path = local_path(location);
  if (!path) return location;
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(*path, error);
  return error ? *path : resolved.string();
}

void refuse_known_files(const TableContext& table, const std::vector<DataFile>& files) {
  // By file name first: resolving every path of a large table would take long.
  const auto name_of = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::unordered_multimap<std::string_view, std::string> adding;
  for (const DataFile& file : files) adding.emplace(name_of(file.path), comparable(file.path));

  const PlanRequest all{.snapshot = table.metadata->head(), .metrics_for = kNoMetrics};
  plan_scan(table, all, [&](ScanTask&& task) {
    const auto [first, last] = adding.equal_range(name_of(task.file.path));
    if (first == last) return;
    const std::string known = comparable(task.file.path);
    if (std::any_of(first, last, [&](const auto& file) { return file.second == known; })) {
      throw Error(ErrorKind::AlreadyExists,
                  format_text("the table already has the file '{}'", task.file.path),
                  {.hint = "Adding it again would double its rows. Name only the new files."});
    }
  });
}

}  // namespace

TableUpdates ensure_name_mapping(Attempt& attempt) {
  const TableMetadata& table = *attempt.table.metadata;
  if (table.properties.contains(kNameMappingProperty)) return {};
  return {update::SetProperties{
      {{std::string(kNameMappingProperty), to_json(make_name_mapping(table.schema()))}}}};
}

WriteResult change_files(PendingTable& table, FileChange files, const WriteOptions& options) {
  validate(files);
  SnapshotChange change = begin_change(table, options);
  change.added = std::move(files.added);
  change.removed = std::move(files.removed);
  change.targets = std::move(files.targets);
  if (files.depends_on) {
    change.row_checks = {
        .scope = {.filter = bind_predicate(*files.depends_on, change.written_for->schema())}};
  }
  return stage_change(table, std::move(change));
}

WriteResult rewrite_files(PendingTable& table, std::vector<DataFile> removed,
                          std::vector<DataFile> added, const WriteOptions& options) {
  if (removed.empty() && !added.empty()) {
    fail(ErrorKind::InvalidArgument, "a rewrite that removes no file cannot add any");
  }
  std::ranges::for_each(added, validate_file);
  SnapshotChange change = begin_change(table, options);
  change.is_rewrite = true;
  change.added = std::move(added);
  change.removed = std::move(removed);
  // Keeping the head's number lets rivals' equality deletes reach the new files. A head that this
  // same commit staged has no final number yet, so such deletes are a conflict instead.
  // So they are if rows move to another spec, which the old one's deletes do not reach.
  const TableMetadataPtr& latest = table.latest().metadata;
  const SnapshotPtr head = branch_base(*change.written_for, options.branch);
  std::set<int32_t> specs;
  for (const auto* files : {&change.added, &change.removed}) {
    for (const DataFile& file : *files) {
      if (file.content == FileContent::Data) specs.insert(file.spec_id);
    }
  }
  if (head && latest && latest->format_version >= 2 && latest->find_snapshot(head->id) &&
      specs.size() <= 1) {
    change.sequence_number = head->sequence_number;
  }
  return stage_change(table, std::move(change));
}

WriteResult add_files(PendingTable& table, const AddFilesOptions& options) {
  table.stage(ensure_name_mapping);
  SnapshotChange change = begin_change(table, {});
  change.added = describe_files(table.context(), absolute_location(options.location),
                                options.format, options.partition_filter);
  if (change.added.empty()) {
    fail(ErrorKind::NotFound, "there are no {} files to add at '{}'",
         to_lower(to_string(options.format)), options.location);
  }
  if (options.check_duplicates) {
    table.stage([files = change.added](Attempt& attempt) {
      refuse_known_files(attempt.table, files);
      return TableUpdates{};
    });
  }
  return stage_change(table, std::move(change));
}

}  // namespace bergy
