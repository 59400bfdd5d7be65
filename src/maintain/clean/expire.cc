#include "maintain/clean/expire.h"

#include "maintain/clean/neighbours.h"
#include "maintain/clean/reach.h"
#include "table/reachable_files.h"

namespace bergy {
namespace {

// What the retention policy makes of one version of the table.
struct Verdict {
  TableContext table;
  std::vector<std::string> dropped_refs;
  std::vector<SnapshotPtr> dropped;
  std::vector<SnapshotPtr> kept;
};

int64_t default_cutoff(const TableMetadata& table, const ExpireOptions& options, int64_t now_ms) {
  constexpr int64_t kFiveDays = int64_t{5} * 24 * 60 * 60 * 1000;
  return options.older_than_ms.value_or(
      now_ms - integer_property(table.properties, "history.expire.max-snapshot-age-ms", kFiveDays));
}

Verdict judge(const TableContext& context, const ExpireOptions& options, int64_t now_ms) {
  const TableMetadata& table = *context.metadata;
  const int64_t cutoff = default_cutoff(table, options, now_ms);
  const int64_t least = options.retain_last.value_or(
      integer_property(table.properties, "history.expire.min-snapshots-to-keep", 1));
  const int64_t ref_age =
      integer_property(table.properties, "history.expire.max-ref-age-ms", INT64_MAX);

  Verdict verdict{.table = context};
  std::unordered_set<int64_t> retained;
  std::unordered_set<int64_t> in_a_branch;
  for (const auto& [name, ref] : table.refs) {
    const SnapshotPtr head = table.snapshot(ref.snapshot_id);
    const Retention& own = ref.retention;
    if (name != kMainBranch && now_ms - head->timestamp_ms > own.max_ref_age_ms.value_or(ref_age)) {
      verdict.dropped_refs.push_back(name);
      continue;
    }
    if (std::ranges::contains(options.snapshot_ids, head->id)) {
      fail(ErrorKind::InvalidArgument, "snapshot {} cannot expire: '{}' points at it", head->id,
           name);
    }
    retained.insert(head->id);
    if (ref.kind != RefKind::Branch) continue;
    const int64_t own_cutoff = own.max_snapshot_age_ms ? now_ms - *own.max_snapshot_age_ms : cutoff;
    const int64_t own_least = own.min_snapshots_to_keep ? *own.min_snapshots_to_keep : least;
    bool retains = true;
    for (int64_t count = 0; const SnapshotPtr& snapshot : table.ancestors(head)) {
      retains = retains && (count++ < own_least || snapshot->timestamp_ms >= own_cutoff);
      in_a_branch.insert(snapshot->id);
      if (retains) retained.insert(snapshot->id);
    }
  }
  for (const SnapshotPtr& snapshot : table.snapshots) {
    // One that is staged, or was rolled back, may yet be wanted while it is young.
    const bool stays = retained.contains(snapshot->id) ||
                       (!in_a_branch.contains(snapshot->id) && snapshot->timestamp_ms >= cutoff);
    const bool is_named = std::ranges::contains(options.snapshot_ids, snapshot->id);
    (stays && !is_named ? verdict.kept : verdict.dropped).push_back(snapshot);
  }
  return verdict;
}

void drop_unused_layouts(const Verdict& verdict, TableUpdates& updates) {
  const TableMetadata& table = *verdict.table.metadata;
  // The highest ids stay, or they would be given out again, and an open write would not notice.
  std::set<int32_t> specs{table.default_spec_id,
                          std::ranges::max_element(table.specs, {}, &PartitionSpec::id)->id};
  bool has_deletes = false;
  for (const ManifestFile& manifest : distinct_manifests(verdict.table, verdict.kept)) {
    specs.insert(manifest.spec_id);
    has_deletes = has_deletes || manifest.content == ManifestContent::Deletes;
  }
  update::RemoveSpecs unused_specs;
  std::set<int32_t> sources;
  for (const PartitionSpec& spec : table.specs) {
    // An open upsert writer may be using the spec without fields for its deletes.
    if (!specs.contains(spec.id) && !spec.fields.empty()) unused_specs.spec_ids.push_back(spec.id);
    for (const PartitionField& field : spec.fields) {
      if (specs.contains(spec.id)) sources.insert(field.source_id);
    }
  }
  std::set<std::optional<int32_t>> schemas{
      table.current_schema_id, std::ranges::max_element(table.schemas, {}, &Schema::id)->id};
  for (const SnapshotPtr& snapshot : verdict.kept) schemas.insert(snapshot->schema_id);
  update::RemoveSchemas unused_schemas;
  for (const Schema& schema : table.schemas) {
    // Old partitions and equality deletes need the type of a column that has been dropped.
    bool is_needed = schemas.contains(schema.id);
    for_each_field(schema.fields, [&](const Field& field) {
      is_needed = is_needed ||
                  ((has_deletes || sources.contains(field.id)) && !table.schema().find(field.id));
    });
    if (!is_needed) unused_schemas.schema_ids.push_back(schema.id);
  }
  if (!unused_specs.spec_ids.empty()) updates.emplace_back(std::move(unused_specs));
  if (!unused_schemas.schema_ids.empty()) updates.emplace_back(std::move(unused_schemas));
}

std::vector<int64_t> ids_of(std::span<const SnapshotPtr> snapshots) {
  std::vector<int64_t> ids;
  for (const SnapshotPtr& snapshot : snapshots) ids.push_back(snapshot->id);
  return ids;
}

TableUpdates updates_for(const Verdict& verdict, const ExpireOptions& options) {
  TableUpdates updates;
  for (const std::string& name : verdict.dropped_refs)
    updates.emplace_back(update::RemoveRef{name});
  if (!verdict.dropped.empty()) {
    // Setting a ref to what it is changes nothing, but requires that it has not moved. A catalog
    // may otherwise drop a branch that a rival has just rolled back to one of these snapshots.
    for (const auto& [name, ref] : verdict.table.metadata->refs) {
      if (!std::ranges::contains(verdict.dropped_refs, name))
        updates.emplace_back(update::SetRef{name, ref});
    }
    updates.emplace_back(update::RemoveSnapshots{ids_of(verdict.dropped)});
  }
  if (options.clean_metadata) drop_unused_layouts(verdict, updates);
  return updates;
}

FileTally& tally_for(ExpireResult& result, FileRole role) {
  switch (role) {
    case FileRole::Data: return result.data_files;
    case FileRole::PositionDeletes: return result.position_delete_files;
    case FileRole::EqualityDeletes: return result.equality_delete_files;
    case FileRole::Manifest: return result.manifests;
    case FileRole::ManifestList: return result.manifest_lists;
    case FileRole::Statistics: return result.statistics_files;
    case FileRole::Metadata: return result.metadata_files;
  }
  std::unreachable();
}

void measure_lists(const TableContext& table, std::vector<TableFile>& files) {
  const auto lists = std::ranges::stable_partition(
      files, [](const TableFile& file) { return file.role != FileRole::ManifestList; });
  parallel_for(table.runtime, lists.size(), [&](size_t i) {
    try {
      lists[i].size_bytes = table.io->open(lists[i].location, std::nullopt)->size();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
    }
  });
}

// Commits the verdict on the latest version, and brings `garbage` up to date with what rivals did.
void commit_expiry(MaintainedTable& table, const ExpireOptions& options, int64_t now_ms,
                   Verdict& verdict, std::vector<TableFile>& garbage) {
  const std::vector<int64_t> foreseen = ids_of(verdict.kept);
  table.commit([&](Attempt& attempt) {
    require_may_delete_files(*attempt.table.metadata, "expire snapshots");
    verdict = judge(attempt.table, options, now_ms);
    return updates_for(verdict, options);
  });
  table.refresh();
  if (ids_of(table.version().metadata->snapshots) == foreseen) return;
  garbage = {};
  table.read_consistently([&] {
    const TableContext after = table.context();
    garbage = files_only_in(verdict.table, verdict.dropped, after, after.metadata->snapshots);
  });
}

}  // namespace

ExpireResult expire_snapshots(MaintainedTable& table, const ExpireOptions& options) {
  table.catalog();
  require_may_delete_files(*table.version().metadata, "expire snapshots");
  if (options.retain_last.value_or(1) < 1)
    fail(ErrorKind::InvalidArgument, "retain_last must be at least 1");
  for (const int64_t id : options.snapshot_ids) table.version().metadata->snapshot(id);

  const int64_t now_ms = table.runtime().clock->now_ms();
  Verdict verdict;
  std::vector<TableFile> garbage;
  table.report({.stage = "finding expired files"});
  table.read_consistently([&] {
    verdict = judge(table.context(), options, now_ms);
    garbage = files_only_in(verdict.table, verdict.dropped, verdict.table, verdict.kept);
  });
  if (!garbage.empty()) refuse_twin(table);
  const bool changes =
      !verdict.dropped.empty() || !verdict.dropped_refs.empty() || options.clean_metadata;
  if (changes && !options.dry_run) commit_expiry(table, options, now_ms, verdict, garbage);
  measure_lists(verdict.table, garbage);

  ExpireResult result{.snapshot_ids = ids_of(verdict.dropped), .refs = verdict.dropped_refs};
  const auto remove = [&](std::vector<TableFile> files) {
    std::vector<std::string> locations;
    for (TableFile& file : files) {
      tally_for(result, file.role) += {1, file.size_bytes};
      locations.push_back(std::move(file.location));
    }
    if (options.dry_run) return;
    with_context({.hint = "The snapshots have expired. remove_orphan_files deletes what is left."},
                 [&] { table.remove(locations); });
  };
  remove(std::move(garbage));

  std::vector<TableFile> metadata;
  for (StoredFile& file :
       unlogged_metadata(table, default_cutoff(*verdict.table.metadata, options, now_ms))) {
    metadata.push_back({FileRole::Metadata, std::move(file.location), file.size_bytes});
  }
  if (!metadata.empty()) refuse_twin(table);
  remove(std::move(metadata));
  return result;
}

}  // namespace bergy
