#include "catalog/rest/remote_table.h"

#include <algorithm>

#include "catalog/rest/endpoints.h"
#include "catalog/rest/filter_json.h"
#include "catalog/rest/remote_plan.h"
#include "catalog/rest/request_bodies.h"
#include "expr/filter_tree.h"

namespace bergy::rest {
namespace {

void write_counter(JsonWriter& out, std::string_view name, int64_t value) {
  out.key(name).object([&] {
    out.member("unit", name.ends_with("bytes") ? "bytes" : "count");
    out.member("value", value);
  });
}

void write_timer(JsonWriter& out, std::string_view name, std::chrono::nanoseconds took) {
  out.key(name).object([&] {
    out.member("time-unit", "nanoseconds");
    out.member("count", 1);
    out.member("total-duration", took.count());
  });
}

// Servers differ in whether they bind names to the snapshot's schema or the current one, so a test
// is kept only if it means the same in both.
Filter on_unchanged_columns(const Filter& filter, const TableMetadata& table,
                            const Snapshot& snapshot) {
  const auto then = std::ranges::find(table.schemas, snapshot.schema_id, &Schema::id);
  if (then == table.schemas.end()) return {};
  return replace_tests(filter, [&](const Filter::Test& test) {
    const int32_t id = test.field_id;
    const Field* was = then->find(id);
    const bool is_same = was != nullptr && was->type == test.type &&
                         table.schema().find(id) != nullptr &&
                         then->name_of(id) == table.schema().name_of(id);
    return is_same ? Filter{test} : Filter{};
  });
}

}  // namespace

bool RemoteTable::plans(const Snapshot& snapshot) const {
  return equals_ignoring_case(access_->setting("scan-planning-mode"), "server") &&
         metadata_->find_snapshot(snapshot.id) != nullptr;
}

PlanSummary RemoteTable::plan(const Snapshot& snapshot, const Filter& filter,
                              const std::function<void(ScanTask&&)>& visit) {
  std::string request = body_of([&](JsonWriter& out) {
    out.member("snapshot-id", snapshot.id);
    out.member("use-snapshot-schema", true);
    out.member("case-sensitive", true);
    write_filter(out.key("filter"), on_unchanged_columns(filter, *metadata_, snapshot),
                 metadata_->schema());
  });
  PlanSummary summary =
      plan_remotely(*access_, *metadata_, std::move(request), [&](ScanTask&& task) {
        task.all_rows_match = filter.is_always(true);
        visit(std::move(task));
      });
  const int64_t all_files = snapshot.summary.count("total-data-files").value_or(0);
  summary.files_skipped = std::max<int64_t>(all_files - summary.files, 0);
  return summary;
}

void RemoteTable::report_scan(const Snapshot& snapshot, const Schema& projection,
                              const PlanSummary& summary, std::chrono::milliseconds took) noexcept {
  report("scan-report", [&](JsonWriter& out) {
    out.member("snapshot-id", snapshot.id);
    // A filter's constants are users' data, which a report is no place for.
    out.member("filter", true);
    out.member("schema-id", projection.id);
    out.key("projected-field-ids").array(projection.fields, [](JsonWriter& to, const Field& field) {
      to.value(field.id);
    });
    out.key("projected-field-names")
        .array(projection.fields, [](JsonWriter& to, const Field& field) { to.value(field.name); });
    out.key("metrics").object([&] {
      write_timer(out, "total-planning-duration", took);
      write_counter(out, "result-data-files", summary.files);
      write_counter(out, "result-delete-files", summary.delete_files);
      write_counter(out, "skipped-data-files", summary.files_skipped);
      write_counter(out, "scanned-data-manifests", summary.manifests_read);
      write_counter(out, "skipped-data-manifests", summary.manifests_skipped);
      write_counter(out, "total-file-size-in-bytes", summary.bytes);
    });
  });
}

void RemoteTable::report_commit(int64_t snapshot_id, std::chrono::milliseconds took) noexcept {
  // A metric's name, and the member of the summary that holds it.
  constexpr std::pair<std::string_view, std::string_view> kCounters[] = {
      {"added-data-files", "added-data-files"},
      {"removed-data-files", "deleted-data-files"},
      {"total-data-files", "total-data-files"},
      {"added-delete-files", "added-delete-files"},
      {"removed-delete-files", "removed-delete-files"},
      {"total-delete-files", "total-delete-files"},
      {"added-records", "added-records"},
      {"removed-records", "deleted-records"},
      {"total-records", "total-records"},
      {"added-files-size-bytes", "added-files-size"},
      {"removed-files-size-bytes", "removed-files-size"},
      {"total-files-size-bytes", "total-files-size"}};
  report("commit-report", [&](JsonWriter& out) {
    const SnapshotPtr snapshot = metadata_->snapshot(snapshot_id);
    out.member("snapshot-id", snapshot->id);
    out.member("sequence-number", snapshot->sequence_number);
    out.member("operation", to_string(snapshot->operation.value_or(Operation::Append)));
    out.key("metrics").object([&] {
      write_timer(out, "total-duration", took);
      for (const auto& [name, key] : kCounters) {
        if (const auto count = snapshot->summary.count(key)) write_counter(out, name, *count);
      }
    });
  });
}

void RemoteTable::report(std::string_view type,
                         const std::function<void(JsonWriter&)>& write_members) noexcept {
  try {
    const Channel& channel = access_->channel();
    if (!boolean_property(channel.properties(), "rest-metrics-reporting-enabled", false)) return;
    Call call = access_->call(endpoint::kReportMetrics, body_of([&](JsonWriter& out) {
                                out.member("report-type", type);
                                out.member("table-name", to_string(access_->table()));
                                write_members(out);
                              }));
    call.effect = Call::Effect::Optional;
    channel.send(call);
  } catch (const std::exception&) {
    return;  // The scan or the commit is none the worse for it.
  }
}

}  // namespace bergy::rest
