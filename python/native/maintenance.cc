#include "bergy/maintenance.h"

#include "binding.h"

namespace bergy::python {

template <>
RewriteDataOptions read_struct(nb::handle object) {
  const Members members(object);
  RewriteDataOptions to;
  members("where", to.where)("branch", to.branch);
  members("order_by", to.order_by)("z_order_by", to.z_order_by);
  members("target_file_bytes", to.target_file_bytes);
  members("min_file_bytes", to.min_file_bytes)("max_file_bytes", to.max_file_bytes);
  members("min_input_files", to.min_input_files);
  members("delete_file_threshold", to.delete_file_threshold);
  members("delete_ratio_threshold", to.delete_ratio_threshold);
  members("all_old_specs", to.all_old_specs)("rewrite_all", to.rewrite_all);
  members("output_spec_id", to.output_spec_id)("yield_since_ms", to.yield_since_ms);
  members("max_group_bytes", to.max_group_bytes)("max_group_files", to.max_group_files);
  members("max_files", to.max_files)("max_concurrent_groups", to.max_concurrent_groups);
  members.choice("group_order", to.group_order,
                 {"none", "bytes_asc", "bytes_desc", "files_asc", "files_desc"});
  members("partial_progress", to.partial_progress)("max_commits", to.max_commits);
  members("max_failed_commits", to.max_failed_commits);
  members("keep_sequence_number", to.keep_sequence_number);
  members("remove_dangling_deletes", to.remove_dangling_deletes);
  return to;
}

template <>
RewriteGroup read_struct(nb::handle object) {
  return parse_rewrite_group(read_as<std::string>(object));
}

template <>
RewriteDeletesOptions read_struct(nb::handle object) {
  const Members members(object);
  RewriteDeletesOptions to;
  members("where", to.where)("min_input_files", to.min_input_files)("rewrite_all", to.rewrite_all);
  return to;
}

template <>
RewriteManifestsOptions read_struct(nb::handle object) {
  const Members members(object);
  RewriteManifestsOptions to;
  members("spec_id", to.spec_id)("sort_by", to.sort_by);
  members("only_if_fragmented", to.only_if_fragmented);
  return to;
}

template <>
ExpireOptions read_struct(nb::handle object) {
  const Members members(object);
  ExpireOptions to;
  members("older_than", to.older_than_ms)("retain_last", to.retain_last);
  members("snapshot_ids", to.snapshot_ids)("clean_metadata", to.clean_metadata);
  members("dry_run", to.dry_run);
  return to;
}

template <>
StoredFile read_struct(nb::handle object) {
  return {read_as<std::string>(object.attr("location")),
          read_as<int64_t>(object.attr("size_bytes")),
          read_as<int64_t>(object.attr("modified_ms"))};
}

template <>
OrphanOptions read_struct(nb::handle object) {
  const Members members(object);
  OrphanOptions to;
  members("older_than", to.older_than_ms)("force", to.force)("location", to.location);
  members("listing", to.listing)("dry_run", to.dry_run);
  members("equal_schemes", to.equal_schemes)("equal_authorities", to.equal_authorities);
  members.choice("on_mismatch", to.on_mismatch, {"fail", "keep", "delete"});
  return to;
}

template <>
TableStatsOptions read_struct(nb::handle object) {
  const Members members(object);
  TableStatsOptions to;
  members("snapshot_id", to.snapshot_id)("columns", to.columns);
  return to;
}

template <>
RewritePathOptions read_struct(nb::handle object) {
  const Members members(object);
  RewritePathOptions to;
  members("source_prefix", to.source_prefix)("target_prefix", to.target_prefix);
  members("start_version", to.start_version)("end_version", to.end_version);
  members("staging_location", to.staging_location)("create_file_list", to.create_file_list);
  members("copy_files", to.copy_files);
  return to;
}

template <>
CheckOptions read_struct(nb::handle object) {
  const Members members(object);
  CheckOptions to;
  members("deep", to.deep)("repair", to.repair);
  return to;
}

template <>
MaintainOptions read_struct(nb::handle object) {
  const Members members(object);
  MaintainOptions to;
  members("expire_older_than", to.expire_older_than)("orphans_older_than", to.orphans_older_than);
  members("force", to.force)("yield_to_writers", to.yield_to_writers)("dry_run", to.dry_run);
  return to;
}

template <>
nb::object show_struct(const FileTally& tally) {
  return record("FileTally", tally.files, tally.bytes);
}

template <>
nb::object show_struct(const RewriteGroup& group) {
  return show(to_json(group));
}

template <>
nb::object show_struct(const RewriteResult& result) {
  return record("RewriteResult", result.removed, result.added, result.removed_deletes,
                result.failed_files, result.failure);
}

template <>
nb::object show_struct(const ExpireResult& result) {
  return record("ExpireResult", result.snapshot_ids, result.refs, result.total(), result.data_files,
                result.position_delete_files, result.equality_delete_files, result.manifests,
                result.manifest_lists, result.statistics_files, result.metadata_files);
}

template <>
nb::object show_struct(const StoredFile& file) {
  return record("StoredFile", file.location, file.size_bytes, file.modified_ms);
}

template <>
nb::object show_struct(const StatisticsFile& file) {
  return record("StatisticsFile", file.snapshot_id, file.path, file.size_bytes);
}

template <>
nb::object show_struct(const RewritePathResult& result) {
  return record("RewritePathResult", result.metadata_location, result.file_list_location,
                result.manifests, result.delete_files);
}

template <>
nb::object show_struct(const TableHealth& health) {
  return record("TableHealth", health.data, health.deletes, health.manifests, health.small_files,
                health.old_spec_files, health.records, health.position_deletes,
                health.equality_deletes, health.delete_ratio(), health.snapshots, health.history);
}

template <>
nb::object show_struct(const Damage& damage) {
  return record("Damage", to_string(damage.kind), to_string(damage.role), damage.file,
                damage.detail, damage.in_current_snapshot, damage.repaired);
}

template <>
nb::object show_struct(const CheckReport& report) {
  return record("CheckReport", report.is_whole(), report.checked, report.damage,
                report.newest_whole_snapshot, report.advice, report.dropped_files,
                report.dropped_rows);
}

template <>
nb::object show_struct(const MaintenanceStep& step) {
  return record("MaintenanceStep", step.action, to_string(step.outcome), step.removed, step.added,
                step.note);
}

template <>
nb::object show_struct(const MaintenanceReport& report) {
  return record("MaintenanceReport", report.before, report.after, report.steps, report.freed,
                report.failure);
}

namespace {

// A table, and a Python function that is told of progress or None.
struct Maintained {
  Table table;
  nb::object report;
};

template <typename Result, typename... Arguments>
void define(Binding<Maintained>& binding, const char* name,
            Result (Maintenance::*method)(Arguments...)) {
  binding.define(name, [method](const Handle<Maintained>& self, const nb::args& given) {
    const nb::handle report = (*self).report;
    Call call(self.connection());
    const MaintenanceObserver observer = [&](const MaintenanceProgress& now) {
      call.ask([&] { report(show(now.stage), now.done, now.total); });
    };
    Maintenance maintenance((*self).table, report.is_none() ? nullptr : observer);
    return invoke<Arguments...>(
        call, given, [&](auto&... arguments) { return (maintenance.*method)(arguments...); });
  });
}

}  // namespace

void bind_maintenance(nb::module_& module) {
  module.def("maintenance", [](const Handle<Table>& table, const nb::args& report) {
    return Handle<Maintained>({*table, nb::borrow(report[0])}, table.connection());
  });
  Binding<Maintained> binding(module, "Maintenance");
  define(binding, "run", &Maintenance::run);
  define(binding, "health", &Maintenance::health);
  define(binding, "check", &Maintenance::check);
  define(binding, "rewrite_data_files", &Maintenance::rewrite_data_files);
  define(binding, "plan_rewrite", &Maintenance::plan_rewrite);
  define(binding, "run_group", &Maintenance::run_group);
  define(binding, "commit_groups", &Maintenance::commit_groups);
  define(binding, "rewrite_position_delete_files", &Maintenance::rewrite_position_delete_files);
  define(binding, "convert_equality_deletes", &Maintenance::convert_equality_deletes);
  define(binding, "remove_dangling_deletes", &Maintenance::remove_dangling_deletes);
  define(binding, "rewrite_manifests", &Maintenance::rewrite_manifests);
  define(binding, "expire_snapshots", &Maintenance::expire_snapshots);
  define(binding, "remove_orphan_files", &Maintenance::remove_orphan_files);
  define(binding, "compute_table_stats", &Maintenance::compute_table_stats);
  define(binding, "rewrite_table_path", &Maintenance::rewrite_table_path);
}

}  // namespace bergy::python
