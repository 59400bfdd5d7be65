// How well a table is kept, and its maintenance.

#include "maintain/health.h"

#include "bergy/catalog.h"
#include "bergy/maintenance.h"
#include "format/partition_text.h"
#include "maintain/file_profile.h"
#include "server/console/console.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"
#include "server/guarded_catalog.h"
#include "server/routes/lookup.h"

namespace bergy::server::console {
namespace {

// A folder's catalog gives a new table the file names of a dropped one.
std::string survey_key(const Call& call, const LoadedTable& table) {
  return format_text("{} {} {}", call.route.operation, table.metadata->uuid,
                     table.metadata_location);
}

// Answers with what `write` finds in the table, once for each of its versions.
Response survey(Console& console, const Call& call,
                void (*write)(JsonWriter&, const TableContext&)) {
  const LoadedTable table = require_table(call, call.name);
  return console.surveys.run_once(survey_key(call, table), [&] {
    return object_response([&](JsonWriter& out) { write(out, context_of(call, table)); });
  });
}

void write_tally(JsonWriter& out, std::string_view name, const FileTally& tally) {
  out.key(name).object([&] { server::write_tally(out, tally); });
}

void write_ratio(JsonWriter& out, std::string_view name, double ratio) {
  out.key(name).raw(format_text("{}", ratio));
}

void write_partitions(JsonWriter& out, const TableMetadata& table, const FileProfile& profile) {
  out.member("count", profile.partitions);
  out.member("isComplete", profile.has_every_partition);
  out.member("medianBytes", profile.median_partition_bytes);
  write_ratio(out, "skew", profile.skew());
  write_objects(out, "largest", profile.largest_partitions, [&](const PartitionSize& one) {
    out.member("partition", displayable(describe_partition(table, one.spec_id, one.partition)));
    out.member("specId", one.spec_id);
    server::write_tally(out, one.tally);
    out.member("records", one.records);
  });
}

void write_health(JsonWriter& out, const TableContext& table) {
  const FileProfile profile = profile_files(table);
  const TableHealth& health = profile.health;
  write_id(out, "snapshotId", id_of(table.metadata->head()));
  write_tally(out, "data", health.data);
  write_tally(out, "deletes", health.deletes);
  write_tally(out, "manifests", health.manifests);
  out.member("records", health.records);
  out.member("positionDeletes", health.position_deletes);
  out.member("equalityDeletes", health.equality_deletes);
  write_ratio(out, "deleteRatio", health.delete_ratio());
  out.member("targetFileBytes", profile.target_file_bytes);
  out.member("smallFiles", health.small_files);
  out.member("oldSpecFiles", health.old_spec_files);
  write_objects(out, "fileSizes", profile.sizes, [&](const SizeBucket& bucket) {
    out.member("fromBytes", bucket.from_bytes);
    write_nullable(out, "belowBytes", bucket.below_bytes);
    server::write_tally(out, bucket.tally);
  });
  out.key("partitions").object([&] { write_partitions(out, *table.metadata, profile); });
}

void write_history_health(JsonWriter& out, const TableContext& table) {
  std::optional<int64_t> oldest_ms;
  for (const SnapshotPtr& snapshot : table.metadata->snapshots) {
    oldest_ms = std::min(snapshot->timestamp_ms, oldest_ms.value_or(INT64_MAX));
  }
  out.member("snapshots", std::ssize(table.metadata->snapshots));
  write_nullable(out, "oldestSnapshot", oldest_ms);
  write_tally(out, "held", measure_history(table));
}

void write_run(JsonWriter& out, const MaintenanceRun& run) {
  out.member("id", run.id);
  out.member("trigger", run.is_scheduled ? "schedule" : "console");
  write_text_or_null(out, "principal", run.principal);
  out.member("status", to_string(run.status));
  out.member("started", run.started_ms);
  write_nullable(out, "finished", run.finished_ms);
  write_outcome(out, run.outcome);
}

}  // namespace

Response show_health(Console& console, const Call& call) {
  return survey(console, call, write_health);
}

Response show_history_health(Console& console, const Call& call) {
  return survey(console, call, write_history_health);
}

Response plan_maintenance(Console& console, const Call& call) {
  const LoadedTable table = require_table(call, call.name);
  // A run that only deletes orphans leaves the table's version as it was.
  const std::vector<MaintenanceRun> runs = console.runs.newest_first(*table.metadata);
  std::string key = survey_key(call, table);
  if (!runs.empty()) key += format_text(" {} {}", runs.front().id, to_string(runs.front().status));
  return console.surveys.run_sparingly(key, [&] {
    const Catalog catalog("server", guarded_catalog(call.services), call.services.runtime);
    const MaintenanceReport report = Maintenance(catalog.table(call.name)).run({.dry_run = true});
    return object_response(
        [&](JsonWriter& out) { write_outcome(out, outcome_of(report, call.name)); });
  });
}

Response start_maintenance(Console& console, const Call& call) {
  require_entry(call, EntryKind::Table, call.name);
  const MaintenanceRun run = console.runner.start(call);
  call.note = "run " + run.id;
  Response response = object_response([&](JsonWriter& out) { write_run(out, run); });
  response.status = 202;
  return response;
}

Response list_maintenance_runs(Console& console, const Call& call) {
  const Window window = window_of(call);
  const std::vector<MaintenanceRun> runs =
      console.runs.newest_first(*require_table(call, call.name).metadata);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, runs, [&](const MaintenanceRun& run) { write_run(out, run); });
  });
}

}  // namespace bergy::server::console
