#include "maintain/copy/table_path.h"

#include "base/uuid.h"
#include "catalog/metadata_files.h"
#include "io/location.h"
#include "maintain/clean/reach.h"
#include "maintain/copy/staging.h"
#include "manifest/manifest_reader.h"
#include "manifest/puffin.h"
#include "table/reachable_files.h"

namespace bergy {
namespace {

// Oldest first.
std::vector<std::string> versions_of(const LoadedTable& table) {
  std::vector<std::string> versions;
  for (const MetadataLogEntry& entry : table.metadata->metadata_log) versions.push_back(entry.file);
  versions.push_back(table.metadata_location);
  return versions;
}

size_t find_version(const std::vector<std::string>& versions, const std::string& name) {
  const auto found = std::ranges::find(versions, file_name_of(name), file_name_of);
  if (found != versions.end()) return found - versions.begin();
  throw Error(ErrorKind::NotFound,
              format_text("the table's metadata log has no version '{}'", name),
              {.hint = "Its metadata_log_entries table lists them."});
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void write_file_list(FileIO& io, const std::string& location, const Staging& staging,
                     const std::vector<std::string>& files) {
  const std::unique_ptr<OutputFile> out = io.create(location);
  for (const std::string& file : files) {
    out->write(csv_field(staging.staged_as(file)) + ',' + csv_field(staging.target_of(file)) +
               '\n');
  }
  out->close();
}

// A file that is there already was copied by an earlier run.
void copy_file(const TableContext& table, const std::string& source, const std::string& target) {
  constexpr int64_t kBlock = 8 << 20;
  const std::unique_ptr<InputFile> in = table.io->open(source, std::nullopt);
  const int64_t size = in->size();
  if (table.io->exists(target)) {
    const bool is_same = target.ends_with(".json")
                             ? table.io->read(target) == table.io->read(source)
                             : table.io->open(target, std::nullopt)->size() == size;
    if (is_same) return;
    throw Error(ErrorKind::AlreadyExists, format_text("'{}' exists, with other content", target),
                {.hint = "Delete it if an interrupted copy left it, or choose another target."});
  }
  const std::unique_ptr<OutputFile> out = table.io->create(target);
  for (int64_t offset = 0; offset < size; offset += kBlock) {
    table.runtime.cancellation->check();
    out->write(read_range(*in, offset, std::min(kBlock, size - offset)));
  }
  out->close();
}

// Stages what the snapshots need, and gives every file of theirs that the target lacks.
std::vector<std::string> stage_snapshots(const TableContext& table,
                                         const std::vector<SnapshotPtr>& snapshots,
                                         Reach& at_target, Staging& staging,
                                         RewritePathResult& result) {
  std::vector<std::string> files;
  std::mutex mutex;
  const auto add_if_new = [&](const std::string& location) {
    const std::scoped_lock lock(mutex);
    if (at_target.has_path(location)) return false;
    at_target.add(location);
    files.push_back(location);
    return true;
  };
  // Also those that the target has: the new lists and manifests must give their sizes there.
  const std::vector<ManifestFile> manifests = distinct_manifests(table, snapshots);
  std::unordered_set<std::string> staged_deletes;
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    read_manifest(table, manifests[i], {.metrics_for = kNoMetrics}, [&](ManifestEntry&& entry) {
      const bool is_new = add_if_new(entry.file.path);
      if (entry.file.content != FileContent::PositionDeletes) return;
      std::unique_lock lock(mutex);
      result.delete_files += is_new ? 1 : 0;
      if (!staged_deletes.insert(entry.file.path).second) return;
      lock.unlock();
      staging.stage_position_deletes(entry.file);
    });
  });
  parallel_for(table.runtime, manifests.size(),
               [&](size_t i) { staging.stage_manifest(manifests[i]); });
  for (const ManifestFile& manifest : manifests)
    result.manifests += add_if_new(manifest.path) ? 1 : 0;
  parallel_for(table.runtime, snapshots.size(), [&](size_t i) {
    if (!snapshots[i]->manifest_list.empty() && add_if_new(snapshots[i]->manifest_list)) {
      staging.stage_list(*snapshots[i]);
    }
  });
  for (const auto& file : table.metadata->statistics) add_if_new(file.path);
  for (const auto& file : table.metadata->partition_statistics) add_if_new(file.path);
  return files;
}

// Notes what the version `start` has, and gives the snapshots that `table` has beyond.
std::vector<SnapshotPtr> snapshots_since(const TableContext& table, const std::string& start,
                                         Reach& at_target) {
  std::vector<SnapshotPtr> snapshots = table.metadata->snapshots;
  const TableMetadataPtr before = read_table_metadata(*table.io, start);
  std::unordered_set<int64_t> known;
  for (const SnapshotPtr& snapshot : before->snapshots) known.insert(snapshot->id);
  // Those that have expired since cannot be read, and what only they had is copied again.
  const auto old = std::ranges::stable_partition(
      snapshots, [&](const SnapshotPtr& snapshot) { return !known.contains(snapshot->id); });
  at_target.add({before, table.io, table.runtime}, old);
  snapshots.erase(old.begin(), old.end());
  return snapshots;
}

}  // namespace

RewritePathResult rewrite_table_path(MaintainedTable& table, const RewritePathOptions& options) {
  if (options.source_prefix.empty() || options.target_prefix.empty()) {
    fail(ErrorKind::InvalidArgument, "the source and the target prefix cannot be empty");
  }
  const std::vector<std::string> versions = versions_of(table.version());
  const size_t end = options.end_version.empty() ? versions.size() - 1
                                                 : find_version(versions, options.end_version);
  const size_t first =
      options.start_version.empty() ? 0 : find_version(versions, options.start_version) + 1;
  if (first > end + 1)
    fail(ErrorKind::InvalidArgument, "the start version is later than the end version");
  TableContext context = table.context();
  if (end + 1 < versions.size()) context.metadata = read_table_metadata(*context.io, versions[end]);

  const std::string folder =
      options.staging_location.empty()
          ? join_location(folder_of(versions.back()),
                          "copy-table-staging-" + random_uuid(*context.runtime.random))
          : absolute_location(options.staging_location);
  Staging staging(context, options, folder);
  RewritePathResult result{.metadata_location = staging.target_of(versions[end])};
  table.report({.stage = "rewriting paths"});
  Reach at_target;
  std::vector<std::string> files =
      stage_snapshots(context,
                      first == 0 ? context.metadata->snapshots
                                 : snapshots_since(context, versions[first - 1], at_target),
                      at_target, staging, result);
  const size_t plain = files.size();
  for (size_t i = first; i <= end; ++i) {
    if (i < end && !context.io->exists(versions[i])) continue;
    staging.stage_metadata(
        versions[i], *(i < end ? read_table_metadata(*context.io, versions[i]) : context.metadata));
    files.push_back(versions[i]);
  }

  if (options.copy_files) {
    Stage stage(table, "copying files", std::ssize(files));
    const auto copy = [&](size_t i) {
      copy_file(context, staging.staged_as(files[i]), staging.target_of(files[i]));
      stage.advance();
    };
    // Metadata goes last, so that a copy which was cut short is no table.
    parallel_for(context.runtime, plain, copy);
    for (size_t i = plain; i < files.size(); ++i) copy(i);
    return result;
  }
  if (options.create_file_list) {
    result.file_list_location = join_location(folder, "file-list");
    write_file_list(*context.io, result.file_list_location, staging, files);
  }
  staging.keep();
  return result;
}

}  // namespace bergy
