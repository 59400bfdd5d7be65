#include "maintain/rewrite/plan.h"

#include "maintain/maintained_table.h"
#include "maintain/rewrite/deletes.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"

namespace bergy {
namespace {

// Deletes that are shared between data files do not say how many rows each loses, and are left out.
double deleted_share(const ScanTask& task) {
  int64_t deleted = 0;
  for (const auto& file : task.deletes) {
    if (only_data_file_of(*file)) deleted += file->record_count;
  }
  if (deleted == 0) return 0;
  return static_cast<double>(deleted) /
         static_cast<double>(std::max(deleted, task.file.record_count));
}

// Which files, and which groups of them, are worth rewriting.
class Worth {
 public:
  Worth(const RewriteDataOptions& options, const RewriteGroup& shape)
      : options_(options),
        spec_id_(shape.spec_id),
        target_(shape.target_file_bytes),
        least_(options.min_file_bytes.value_or(small_file_bytes(target_))),
        most_(options.max_file_bytes.value_or(
            target_ + std::min(target_ - target_ / 5, INT64_MAX - target_))) {
    if (least_ < 0 || least_ > target_ || most_ < target_) {
      fail(ErrorKind::InvalidArgument,
           "the target file size {} must lie between the least, {}, and the most, {}", target_,
           least_, most_);
    }
  }

  bool is_candidate(const ScanTask& task) const {
    return options_.rewrite_all || task.file.size_bytes < least_ || task.file.size_bytes > most_ ||
           has_many_deletes(task) || (options_.all_old_specs && task.file.spec_id != spec_id_);
  }

  bool is_worth_running(const RewriteGroup& group) const {
    const auto [files, bytes] = input_of(group);
    return options_.rewrite_all || group.tasks.front().file.spec_id != spec_id_ || bytes > most_ ||
           (files > 1 && (files >= options_.min_input_files || bytes > target_)) ||
           std::ranges::any_of(group.tasks,
                               [&](const auto& task) { return has_many_deletes(task); });
  }

 private:
  bool has_many_deletes(const ScanTask& task) const {
    return !task.deletes.empty() && (std::ssize(task.deletes) >= options_.delete_file_threshold ||
                                     deleted_share(task) >= options_.delete_ratio_threshold);
  }

  const RewriteDataOptions& options_;
  int32_t spec_id_;
  int64_t target_;
  int64_t least_;
  int64_t most_;
};

void validate(const RewriteDataOptions& options) {
  for (const auto& [name, value] : std::initializer_list<std::pair<std::string_view, int64_t>>{
           {"target-file-size-bytes", options.target_file_bytes.value_or(1)},
           {"min-input-files", options.min_input_files},
           {"max-file-group-size-bytes", options.max_group_bytes},
           {"max-file-group-input-files", options.max_group_files},
           {"max-files-to-rewrite", options.max_files},
           {"max-concurrent-file-group-rewrites", options.max_concurrent_groups},
           {"partial-progress.max-commits", options.max_commits}}) {
    if (value < 1) fail(ErrorKind::InvalidArgument, "{} must be 1 or more, not {}", name, value);
  }
  if (options.delete_file_threshold < 0) {
    fail(ErrorKind::InvalidArgument, "delete-file-threshold must be 0 or more");
  }
  if (!(options.delete_ratio_threshold > 0 && options.delete_ratio_threshold <= 1)) {
    fail(ErrorKind::InvalidArgument, "delete-ratio-threshold must be above 0, and 1 at most");
  }
  if (!options.order_by.empty() && !options.z_order_by.empty()) {
    fail(ErrorKind::InvalidArgument, "rows can be sorted or z-ordered, but not both");
  }
}

// What all groups of a plan have in common.
RewriteGroup shape_of_groups(const TableMetadata& table, const RewriteDataOptions& options) {
  const Schema& schema = table.schema();
  RewriteGroup shape{
      .table_uuid = table.uuid,
      .branch = options.branch,
      .format_version = table.format_version,
      .schema_id = schema.id,
      .spec_id = table.spec(options.output_spec_id.value_or(table.default_spec_id)).id,
      .target_file_bytes = options.target_file_bytes.value_or(target_file_bytes(table))};
  std::vector<SortTerm> terms;
  for (const std::string& term : options.order_by) terms.push_back(parse_sort_term(term));
  for (const std::string& name : options.z_order_by) {
    terms.push_back(
        {.term = {.column = schema.resolve(name), .transform = {TransformKind::Identity}}});
  }
  if (terms.empty()) return shape;
  const SortOrder order = bind_sort_order(terms, schema);
  if (options.z_order_by.empty()) {
    shape.order = order;
  } else {
    for (const SortField& field : order.fields) shape.z_order_ids.push_back(field.source_id);
  }
  return shape;
}

SnapshotPtr head_of_branch(const TableMetadata& table, const std::string& branch) {
  const auto ref = table.refs.find(branch);
  if (ref == table.refs.end() ? branch != kMainBranch : ref->second.kind != RefKind::Branch) {
    fail(ErrorKind::NotFound, "there is no branch '{}'", branch);
  }
  return table.head(branch);
}

// Appends and equality deletes are in no compaction's way, nor is a compaction in theirs.
std::set<PartitionKey> busy_partitions(const TableContext& table, const SnapshotPtr& head,
                                       int64_t since_ms) {
  std::set<PartitionKey> busy;
  for (const SnapshotPtr& snapshot : table.metadata->ancestors(head)) {
    if (snapshot->timestamp_ms < since_ms) break;
    if (snapshot->operation == Operation::Append || snapshot->operation == Operation::Replace ||
        snapshot->summary.get(kConvertedDeletesKey)) {
      continue;
    }
    for (const ManifestEntry& entry : changes_of(table, *snapshot)) {
      if (entry.file.content ==
          (entry.status == EntryStatus::Added ? FileContent::PositionDeletes : FileContent::Data)) {
        busy.emplace(entry.file.spec_id, entry.file.partition);
      }
    }
  }
  return busy;
}

// Neighbours stay together, since rows that arrived together are often asked for together.
void split_into_groups(std::vector<ScanTask> tasks, const RewriteGroup& shape,
                       const RewriteDataOptions& options, std::vector<RewriteGroup>& groups) {
  FileTally filled;
  for (ScanTask& task : tasks) {
    if (filled.files == 0 || filled.files >= options.max_group_files ||
        task.file.size_bytes > options.max_group_bytes - filled.bytes) {
      groups.push_back(shape);
      filled = {};
    }
    filled += tally_of(task.file);
    groups.back().tasks.push_back(std::move(task));
  }
}

void order_and_limit(std::vector<RewriteGroup>& groups, const RewriteDataOptions& options) {
  std::ranges::stable_sort(groups, {}, [&](const RewriteGroup& group) -> int64_t {
    switch (options.group_order) {
      case GroupOrder::None: return 0;
      case GroupOrder::BytesAsc: return input_of(group).bytes;
      case GroupOrder::BytesDesc: return -input_of(group).bytes;
      case GroupOrder::FilesAsc: return std::ssize(group.tasks);
      case GroupOrder::FilesDesc: return -std::ssize(group.tasks);
    }
    std::unreachable();
  });
  int64_t room = options.max_files;
  for (RewriteGroup& group : groups) {
    group.tasks.resize(std::min(room, std::ssize(group.tasks)));
    room -= std::ssize(group.tasks);
  }
  std::erase_if(groups, [](const RewriteGroup& group) { return group.tasks.empty(); });
}

}  // namespace

std::vector<RewriteGroup> plan_rewrite(const TableContext& table,
                                       const RewriteDataOptions& options) {
  const TableMetadata& metadata = *table.metadata;
  validate(options);
  RewriteGroup shape = shape_of_groups(metadata, options);
  const Worth worth(options, shape);
  const Filter filter = bind_predicate(options.where, metadata.schema());
  const SnapshotPtr head = head_of_branch(metadata, options.branch);
  if (!head) return {};
  shape.snapshot_id = head->id;
  if (options.keep_sequence_number && metadata.format_version >= 2) {
    shape.sequence_number = head->sequence_number;
  }

  std::set<PartitionKey> busy;
  if (options.yield_since_ms) busy = busy_partitions(table, head, *options.yield_since_ms);
  // The rows of other specs may belong to any partition, so all their files share the empty key.
  std::map<std::optional<Partition>, std::vector<ScanTask>> candidates;
  // The filter only chooses files. A plan with it would leave out the deletes of their other rows.
  std::optional<std::unordered_set<std::string>> chosen;
  if (!filter.is_always(true)) {
    chosen.emplace();
    plan_scan(table, {head, filter, kNoMetrics},
              [&](ScanTask&& task) { chosen->insert(std::move(task.file.path)); });
  }
  plan_scan(table, {.snapshot = head, .metrics_for = kNoMetrics}, [&](ScanTask&& task) {
    const DataFile& file = task.file;
    if (!worth.is_candidate(task) || (chosen && !chosen->contains(file.path))) return;
    if (!busy.empty() && busy.contains({file.spec_id, file.partition})) return;
    auto key = file.spec_id == shape.spec_id ? std::optional(file.partition) : std::nullopt;
    candidates[std::move(key)].push_back(std::move(task));
  });

  std::vector<RewriteGroup> groups;
  for (auto& [partition, tasks] : candidates) {
    RewriteGroup own_shape = shape;
    // An equality delete reaches the files of its own spec only, so a rival's would miss rows that
    // have moved to another. Without the old number it is a conflict instead.
    if (!partition) own_shape.sequence_number.reset();
    split_into_groups(std::move(tasks), own_shape, options, groups);
  }
  std::erase_if(groups, [&](const RewriteGroup& group) { return !worth.is_worth_running(group); });
  order_and_limit(groups, options);
  return groups;
}

FileTally input_of(const RewriteGroup& group) {
  FileTally tally;
  for (const ScanTask& task : group.tasks) tally += tally_of(task.file);
  return tally;
}

FileTally estimate_output(const RewriteGroup& group) {
  double bytes = 0;
  for (const ScanTask& task : group.tasks) {
    bytes += static_cast<double>(task.file.size_bytes) * (1 - deleted_share(task));
  }
  const auto whole = static_cast<int64_t>(bytes);
  return {whole == 0 ? 0 : (whole - 1) / group.target_file_bytes + 1, whole};
}

}  // namespace bergy
