#include "maintain/rewrite/data_files.h"

#include "data/data_writer.h"
#include "data/scan_reader.h"
#include "maintain/rewrite/deletes.h"
#include "maintain/rewrite/plan.h"
#include "maintain/rewrite/z_order.h"
#include "table/copy_on_write.h"

namespace bergy {
namespace {

void require_own(const TableMetadata& table, const RewriteGroup& group) {
  if (!group.table_uuid.empty() && group.table_uuid != table.uuid) {
    fail(ErrorKind::InvalidArgument, "the group was planned for another table, with the UUID {}",
         group.table_uuid);
  }
}

// The table as the group is to be written for it.
TableContext as_planned(const TableContext& table, const RewriteGroup& group) {
  auto metadata = std::make_shared<TableMetadata>(*table.metadata);
  metadata->format_version = group.format_version;
  metadata->current_schema_id = metadata->schema(group.schema_id).id;
  metadata->default_spec_id = metadata->spec(group.spec_id).id;
  metadata->properties["write.target-file-size-bytes"] = std::to_string(group.target_file_bytes);
  return {std::move(metadata), table.io, table.runtime};
}

TableContext with_memory(TableContext table, int64_t bytes) {
  table.runtime.memory_bytes = bytes;
  return table;
}

// Once the old files have expired, nothing else could tell that rows went missing.
void check_row_count(const RewriteGroup& group, int64_t rows_read) {
  int64_t most = 0;
  int64_t least = 0;
  for (const ScanTask& task : group.tasks) {
    int64_t sure = task.file.record_count;
    for (const auto& deletes : task.deletes) {
      sure = deletes->content == FileContent::EqualityDeletes ? 0 : sure - deletes->record_count;
    }
    most += task.file.record_count;
    least += std::max<int64_t>(sure, 0);
  }
  if (rows_read >= least && rows_read <= most) return;
  throw Error(
      ErrorKind::Corrupt,
      format_text("the files to rewrite hold {} rows, which their manifests rule out", rows_read),
      {.hint = "Nothing was rewritten. Find the file with 'bergy check --deep'."});
}

SnapshotChange change_for(const TableMetadata& table, std::span<const RewriteGroup> groups) {
  const RewriteGroup& first = groups.front();
  SnapshotChange change{
      .is_rewrite = true, .sequence_number = first.sequence_number, .branch = first.branch};
  set_planned_on(change, first.snapshot_id);
  std::unordered_set<std::string_view> paths;
  for (const RewriteGroup& group : groups) {
    require_own(table, group);
    if (!group.output) fail(ErrorKind::InvalidArgument, "a group must run before it is committed");
    if (group.snapshot_id != first.snapshot_id || group.branch != first.branch) {
      fail(ErrorKind::InvalidArgument, "the groups of one commit must come from one plan");
    }
    if (!group.sequence_number) change.sequence_number.reset();
    change.added.append_range(*group.output);
    for (const ScanTask& task : group.tasks) {
      if (!paths.insert(task.file.path).second) {
        fail(ErrorKind::InvalidArgument, "'{}' would be rewritten twice", task.file.path);
      }
      change.removed.push_back(task.file);
    }
  }
  return change;
}

// Runs groups side by side, and commits them all at the end or, with partial progress, in turns.
class Compaction {
 public:
  Compaction(MaintainedTable& table, const RewriteDataOptions& options,
             std::vector<RewriteGroup> groups)
      : table_(table),
        planned_on_(table.context()),
        options_(options),
        groups_(std::move(groups)),
        stage_(table, "rewriting rows", count_stored_rows(groups_)),
        groups_per_commit_(options.partial_progress ? (groups_.size() - 1) / options.max_commits + 1
                                                    : groups_.size()) {}

  ~Compaction() {
    for (const RewriteGroup& group : finished_) discard(group);
  }

  RewriteResult run() {
    // With less, a group would spill or write poor row groups; one group alone uses every core too.
    constexpr int64_t kGroupMemory = 256 << 20;
    const Runtime& runtime = table_.runtime();
    const int64_t lanes = std::min({options_.max_concurrent_groups, std::ssize(groups_),
                                    int64_t{runtime.executor->concurrency()},
                                    std::max<int64_t>(1, runtime.memory_bytes / kGroupMemory)});
    const TableContext share = with_memory(planned_on_, runtime.memory_bytes / lanes);
    std::atomic<size_t> next = 0;
    parallel_for(runtime, lanes, [&](size_t) {
      try {
        for (size_t i = next++; i < groups_.size(); i = next++) run_one(share, groups_[i]);
      } catch (...) {
        next = groups_.size();
        throw;
      }
    });
    if (!finished_.empty()) commit_finished();
    if (result_.failure && failed_commits_ > options_.max_failed_commits.value_or(INT64_MAX)) {
      throw Error(result_.failure->kind(),
                  format_text("{} commits failed, and {} files were rewritten: {}", failed_commits_,
                              result_.removed.files, result_.failure->message()),
                  {.hint = "Run it again, or raise partial-progress.max-failed-commits."});
    }
    return result_;
  }

 private:
  void run_one(const TableContext& share, RewriteGroup& group) {
    try {
      run_group(share, group, stage_);
    } catch (const Error& error) {
      if (!is_survivable(error)) throw;
      const std::scoped_lock lock(mutex_);
      return count_failure(group, error);
    }
    const std::scoped_lock lock(mutex_);
    finished_.push_back(std::move(group));
    if (finished_.size() >= groups_per_commit_) commit_finished();
  }

  void commit_finished() {
    const std::vector<RewriteGroup> groups = std::exchange(finished_, {});
    size_t settled = 0;
    try {
      commit_or_split(groups, settled);
    } catch (const Error&) {
      for (const RewriteGroup& group : std::span(groups).subspan(settled)) discard(group);
      throw;
    }
  }

  // A rival is usually in the way of few groups, so after a conflict each half is tried alone.
  // `settled` counts the groups whose files are the table's, may be, or have been removed.
  void commit_or_split(std::span<const RewriteGroup> groups, size_t& settled) {
    try {
      const RewriteResult committed = commit_groups(table_, groups);
      result_.removed += committed.removed;
      result_.added += committed.added;
      result_.removed_deletes += committed.removed_deletes;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::CommitUnknown) settled += groups.size();
      if (!is_survivable(error)) throw;
      if (error.kind() == ErrorKind::Conflict && groups.size() > 1) {
        commit_or_split(groups.first(groups.size() / 2), settled);
        return commit_or_split(groups.subspan(groups.size() / 2), settled);
      }
      ++failed_commits_;
      for (const RewriteGroup& group : groups) {
        discard(group);
        count_failure(group, error);
      }
    }
    settled += groups.size();
  }

  bool is_survivable(const Error& error) const {
    return options_.partial_progress && error.kind() != ErrorKind::Cancelled &&
           error.kind() != ErrorKind::CommitUnknown;
  }

  void count_failure(const RewriteGroup& group, const Error& error) {
    result_.failed_files += std::ssize(group.tasks);
    // A conflict passes by itself, so it must not hide a failure that does not.
    if (!result_.failure || result_.failure->kind() == ErrorKind::Conflict) result_.failure = error;
  }

  void discard(const RewriteGroup& group) const {
    std::vector<std::string> paths;
    for (const DataFile& file : *group.output) paths.push_back(file.path);
    planned_on_.io->discard(paths);
  }

  MaintainedTable& table_;
  TableContext planned_on_;
  const RewriteDataOptions& options_;
  std::vector<RewriteGroup> groups_;
  Stage stage_;
  size_t groups_per_commit_;

  std::mutex mutex_;
  std::vector<RewriteGroup> finished_;
  RewriteResult result_;
  int64_t failed_commits_ = 0;
};

}  // namespace

void run_group(const TableContext& table, RewriteGroup& group, Stage& rows_written) {
  require_own(*table.metadata, group);
  const TableContext planned = as_planned(table, group);
  const TableMetadata& metadata = *planned.metadata;
  const int64_t memory = table.runtime.memory_bytes;
  const TableContext reading = with_memory(planned, memory / 4);
  DataWriter writer(with_memory(planned, memory - memory / 4),
                    {.keep_row_lineage = metadata.format_version >= 3,
                     .sort_keys = group.z_order_ids.empty()
                                      ? sort_keys_for(group.order, metadata.schema())
                                      : z_order_keys(reading, group.z_order_ids, group.tasks)});

  const BatchReader rows =
      read_tasks(reading, {.projection = rewrite_projection(metadata)}, group.tasks);
  int64_t rows_read = 0;
  while (const Batch batch = next_batch(*rows)) {
    writer.write(batch);
    rows_read += batch->num_rows();
    rows_written.advance(batch->num_rows());
  }
  check_row_count(group, rows_read);
  rows_written.advance(count_stored_rows({&group, 1}) - rows_read);
  group.output = writer.finish();

  const auto known =
      std::ranges::find(metadata.sort_orders, group.order.fields, &SortOrder::fields);
  if (group.order.fields.empty() || known == metadata.sort_orders.end()) return;
  for (DataFile& file : *group.output) file.sort_order_id = known->id;
}

RewriteResult commit_groups(MaintainedTable& table, std::span<const RewriteGroup> groups) {
  if (groups.empty()) return {};
  const SnapshotChange change = change_for(*table.version().metadata, groups);
  RewriteResult result{.removed = tally_of(change.removed), .added = tally_of(change.added)};
  SnapshotProducer producer(table.context());
  table.commit([&](Attempt& attempt) {
    // Rows that the upgrade gave ids would lose them.
    if (attempt.table.metadata->format_version != groups.front().format_version) {
      fail(ErrorKind::Conflict, "the table's format version was changed during the rewrite");
    }
    TableUpdates updates = producer.produce(attempt, change);
    const Summary& summary = std::get<update::AddSnapshot>(updates.front()).snapshot->summary;
    if (summary.count("deleted-data-files").value_or(0) != result.removed.files) {
      throw Error(ErrorKind::Corrupt, "the table lists a file that was rewritten more than once",
                  {.hint = "Nothing was committed. Find it with 'bergy check'."});
    }
    result.removed_deletes = {
        summary.count("removed-delete-files").value_or(0),
        summary.count("removed-files-size").value_or(0) - result.removed.bytes};
    return updates;
  });
  return result;
}

RewriteResult rewrite_data_files(MaintainedTable& table, const RewriteDataOptions& options) {
  table.catalog();
  std::vector<RewriteGroup> groups;
  table.read_consistently([&] { groups = plan_rewrite(table.context(), options); });
  const bool had_deletes = std::ranges::any_of(groups, [](const RewriteGroup& group) {
    return std::ranges::any_of(group.tasks, [](const auto& task) { return !task.deletes.empty(); });
  });
  RewriteResult result;
  if (!groups.empty()) result = Compaction(table, options, std::move(groups)).run();
  if (!options.remove_dangling_deletes.value_or(had_deletes && result.removed.files > 0)) {
    return result;
  }
  try {
    result.removed_deletes += remove_dangling_deletes(table, options.branch).removed;
  } catch (const Error& error) {
    // The rewrite has been committed, and deletes that dangle do no harm.
    if (error.kind() != ErrorKind::Conflict) throw;
  }
  return result;
}

int64_t count_stored_rows(std::span<const RewriteGroup> groups) {
  int64_t rows = 0;
  for (const RewriteGroup& group : groups) {
    for (const ScanTask& task : group.tasks) rows += task.file.record_count;
  }
  return rows;
}

}  // namespace bergy
