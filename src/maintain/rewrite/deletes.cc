#include "maintain/rewrite/deletes.h"

#include "data/delete_writer.h"
#include "data/file_reader.h"
#include "data/scan_reader.h"
#include "format/metadata_columns.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"
#include "table/rows/position_deletes.h"

namespace bergy {
namespace {

// Vectors share a Puffin file.
using DeleteId = std::pair<std::string, int64_t>;
using DeleteFiles = std::map<DeleteId, DataFile>;

DeleteId id_of(const DataFile& file) { return {file.path, file.content_offset.value_or(0)}; }

bool is_positional(const DataFile& file) { return file.content == FileContent::PositionDeletes; }

// The live delete files of a branch's head, and the data files that they apply to.
struct DeleteState {
  TableContext table;
  SnapshotPtr head;
  DeleteFiles files;
  std::vector<ScanTask> tasks;
  // The live data files that some position deletes name, and whether each has a vector.
  std::unordered_map<std::string, bool> named;
};

DeleteState read_deletes(const TableContext& table, std::string_view branch) {
  DeleteState state{.table = table, .head = table.metadata->head(branch)};
  if (!state.head) return state;
  std::unordered_set<std::string> names;
  for (const ManifestFile& manifest : read_manifest_list(table, *state.head)) {
    if (manifest.content != ManifestContent::Deletes || !manifest.may_have_live_files()) continue;
    read_manifest(table, manifest, {}, [&](ManifestEntry&& entry) {
      if (const auto name = only_data_file_of(entry.file)) names.emplace(*name);
      state.files.emplace(id_of(entry.file), entry.file);
    });
  }
  if (state.files.empty()) return state;
  plan_scan(table, {.snapshot = state.head, .metrics_for = kNoMetrics}, [&](ScanTask&& task) {
    if (names.contains(task.file.path)) {
      state.named[task.file.path] =
          std::ranges::any_of(task.deletes, &DataFile::is_deletion_vector);
    }
    if (!task.deletes.empty()) state.tasks.push_back(std::move(task));
  });
  return state;
}

DeleteState read_deletes(MaintainedTable& table, std::string_view branch = kMainBranch) {
  DeleteState state;
  table.read_consistently([&] { state = read_deletes(table.context(), branch); });
  return state;
}

std::vector<PositionSet> deleted_positions(MaintainedTable& table,
                                           const std::vector<ScanTask>& tasks) {
  std::vector<const ScanTask*> all;
  all.reserve(tasks.size());
  for (const ScanTask& task : tasks) all.push_back(&task);
  std::optional<Stage> stage;
  return bergy::deleted_positions(table.context(), all, [&](int64_t total) {
    if (!stage) stage.emplace(table, "reading deletes", total);
    stage->advance();
  });
}

// For each task, what all its deletes remove: the positions that a scan does not give.
std::vector<PositionSet> dead_positions(MaintainedTable& table, const TableContext& context,
                                        const std::vector<ScanTask>& tasks) {
  std::vector<PositionSet> dead(tasks.size());
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const DataFile& file = tasks[i].file;
    if (!places.emplace(file.path, i).second) {
      fail(ErrorKind::Corrupt, "the table lists the data file '{}' more than once", file.path);
    }
    if (file.record_count > 0) dead[i].addRange(0, file.record_count);
  }
  Schema columns;
  for (const char* name : {"_file", "_pos"}) {
    if (auto column = find_metadata_column(*context.metadata, name))
      columns.fields.push_back(*column);
  }
  Stage stage(table, "matching equality deletes", std::ssize(tasks));
  size_t passed = 0;
  const BatchReader survivors = read_tasks(context, {.projection = columns}, tasks);
  while (const Batch batch = next_batch(*survivors)) {
    const arrow::StringArray paths(batch->column_data(0));
    const arrow::Int64Array positions(batch->column_data(1));
    for (int64_t first = 0, end = 0; first < paths.length(); first = end) {
      const size_t place = places.at(paths.GetView(first));
      while (end < paths.length() && paths.GetView(end) == paths.GetView(first)) ++end;
      PositionSet live;
      live.addMany(end - first, reinterpret_cast<const uint64_t*>(positions.raw_values() + first));
      dead[place] -= live;
      if (place > passed) stage.advance(static_cast<int64_t>(place - std::exchange(passed, place)));
    }
  }
  return dead;
}

// Swaps `removed` for one delete file or vector of `positions[i]` for each `tasks[i]`.
RewriteResult replace_deletes(MaintainedTable& table, const DeleteState& state,
                              SnapshotChange change, const DeleteFiles& removed,
                              const std::vector<ScanTask>& tasks = {},
                              std::vector<PositionSet> positions = {}) {
  table.catalog();
  std::vector<FileDeletes> deletes;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (positions[i].isEmpty()) continue;
    const DataFile& file = tasks[i].file;
    deletes.push_back({file.path, file.spec_id, file.partition, std::move(positions[i])});
    change.targets.push_back(file);
  }
  change.removed.append_range(removed | std::views::values);
  change.added = write_position_deletes(state.table, deletes);
  change.sequence_number = state.head->sequence_number;
  set_planned_on(change, state.head->id);
  discarding_on_failure(*state.table.io, change.added, [&] {
    table.commit(snapshot_action(SnapshotProducer(state.table), change));
  });
  return {.removed = tally_of(change.removed), .added = tally_of(change.added)};
}

FileTally tally_of_deletes(const DeleteFiles& files) {
  FileTally tally;
  for (const auto& [id, file] : files) tally += tally_of(file);
  return tally;
}

// One file or vector of its own is as good as a data file's position deletes get.
bool has_untidy_positions(const ScanTask& task, int format_version) {
  int count = 0;
  for (const auto& file : task.deletes) {
    if (!is_positional(*file)) continue;
    const bool is_outdated = format_version >= 3 && !file->is_deletion_vector();
    if (++count > 1 || is_outdated || !only_data_file_of(*file)) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string_view> only_data_file_of(const DataFile& deletes) {
  if (!is_positional(deletes)) return std::nullopt;
  if (deletes.referenced_data_file) return *deletes.referenced_data_file;
  const ColumnMetrics* paths = deletes.find_metrics(reserved::kDeleteFilePath);
  if (!paths || !paths->lower_bound || paths->lower_bound != paths->upper_bound)
    return std::nullopt;
  // Bounds that were cut short can be equal too.
  const std::string_view path = *paths->lower_bound;
  const bool is_whole =
      path.ends_with(".parquet") || path.ends_with(".orc") || path.ends_with(".avro");
  return is_whole ? std::optional(path) : std::nullopt;
}

RewriteResult rewrite_position_deletes(MaintainedTable& table, const RewriteDeletesOptions& options,
                                       bool dry_run) {
  if (options.min_input_files < 1)
    fail(ErrorKind::InvalidArgument, "min-input-files must be 1 or more");
  DeleteState state = read_deletes(table);
  const TableMetadata& metadata = *state.table.metadata;
  const Filter filter = bind_predicate(options.where, metadata.schema());

  // A delete file reaches no further than its partition, and one that is shared makes all its data
  // files untidy. So no file that is left alone loses a delete.
  std::map<PartitionKey, std::vector<ScanTask>> partitions;
  for (ScanTask& task : state.tasks) {
    if (options.rewrite_all || has_untidy_positions(task, metadata.format_version)) {
      partitions[{task.file.spec_id, task.file.partition}].push_back(std::move(task));
    }
  }
  std::vector<ScanTask> tasks;
  DeleteFiles removed;
  for (auto& [key, members] : partitions) {
    const PartitionSpec& spec = metadata.spec(key.first);
    if (!matches(project_inclusive(filter, spec), spec, key.second)) continue;
    DeleteFiles files;
    for (const ScanTask& task : members) {
      for (const auto& file : task.deletes) {
        if (is_positional(*file)) files.try_emplace(id_of(*file), *file);
      }
    }
    const bool is_forced = options.rewrite_all || metadata.format_version >= 3;
    if (!is_forced && std::ssize(files) < options.min_input_files) continue;
    removed.merge(files);
    std::ranges::move(members, std::back_inserter(tasks));
  }
  if (removed.empty() || dry_run) return {.removed = tally_of_deletes(removed)};
  return replace_deletes(table, state, {.is_rewrite = true}, removed, tasks,
                         deleted_positions(table, tasks));
}

RewriteResult convert_equality_deletes(MaintainedTable& table, bool dry_run) {
  DeleteState state = read_deletes(table);
  DeleteFiles removed = state.files;
  std::erase_if(removed, [](const auto& file) { return is_positional(file.second); });
  if (removed.empty() || dry_run) return {.removed = tally_of_deletes(removed)};

  std::vector<ScanTask> tasks = std::move(state.tasks);
  std::erase_if(tasks, [](const ScanTask& task) {
    return std::ranges::all_of(task.deletes, [](const auto& file) { return is_positional(*file); });
  });
  std::vector<PositionSet> dead = dead_positions(table, state.table, tasks);
  const std::vector<PositionSet> known = deleted_positions(table, tasks);
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (dead[i].isSubset(known[i])) {
      dead[i].clear();
      continue;
    }
    for (const auto& file : tasks[i].deletes) {
      if (only_data_file_of(*file)) removed.try_emplace(id_of(*file), *file);
    }
  }
  // Not a `replace`, which compactions pass over. One that began before an equality delete counts
  // on that delete to reach its output, and must fail now that positions have taken its place.
  return replace_deletes(table, state, {.summary = {{std::string(kConvertedDeletesKey), "true"}}},
                         removed, tasks, std::move(dead));
}

RewriteResult remove_dangling_deletes(MaintainedTable& table, std::string_view branch,
                                      bool dry_run) {
  DeleteState state = read_deletes(table, branch);
  DeleteFiles dangling = std::move(state.files);
  std::unordered_set<const DataFile*> seen;
  for (const ScanTask& task : state.tasks) {
    for (const auto& file : task.deletes) {
      if (seen.insert(file.get()).second) dangling.erase(id_of(*file));
    }
  }
  // Other engines apply deletes to the file that they name, even if their partitions differ.
  std::erase_if(dangling, [&](const auto& candidate) {
    const auto name = only_data_file_of(candidate.second);
    const auto target = name ? state.named.find(std::string(*name)) : state.named.end();
    return target != state.named.end() && !target->second;
  });
  if (dangling.empty() || dry_run) return {.removed = tally_of_deletes(dangling)};
  return replace_deletes(table, state, {.is_rewrite = true, .branch = std::string(branch)},
                         dangling);
}

}  // namespace bergy
