#include "table/bound_scan.h"

#include <algorithm>
#include <limits>

#include "base/overloaded.h"
#include "catalog/table_service.h"
#include "format/metadata_columns.h"
#include "format/value_codec.h"
#include "table/stand_in_rows.h"

namespace bergy {
namespace {

TableView view_of_snapshot(const TableMetadata& table, int64_t id) {
  const SnapshotPtr snapshot = table.snapshot(id);
  return {.snapshot = snapshot,
          .schema = snapshot->schema_id ? &table.schema(*snapshot->schema_id) : &table.schema()};
}

TableView view_at_time(const TableMetadata& table, int64_t timestamp_ms) {
  const auto& log = table.snapshot_log;
  const auto entry = std::find_if(log.rbegin(), log.rend(), [&](const SnapshotLogEntry& entry) {
    return entry.timestamp_ms <= timestamp_ms;
  });
  if (entry != log.rend()) return view_of_snapshot(table, entry->snapshot_id);
  throw Error(ErrorKind::NotFound,
              format_text("the table has no snapshot as of {}", format_time(timestamp_ms)),
              {.hint = log.empty() ? "Nothing has been written to it."
                                   : format_text("Its history starts at {}.",
                                                 format_time(log.front().timestamp_ms))});
}

std::string suggest_ref(const TableMetadata& table, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(table.refs.size());
  for (const auto& [known, ref] : table.refs) names.push_back(known);
  return suggest_nearest(name, names);
}

TableView view_of_ref(const TableMetadata& table, const std::string& name) {
  const auto ref = table.refs.find(name);
  if (ref == table.refs.end() && name != kMainBranch) {
    throw Error(ErrorKind::NotFound, format_text("there is no branch or tag '{}'", name),
                {.hint = suggest_ref(table, name)});
  }
  if (ref != table.refs.end() && ref->second.kind == RefKind::Tag) {
    return view_of_snapshot(table, ref->second.snapshot_id);
  }
  return {.snapshot = table.head(name), .schema = &table.schema(), .branch = name};
}

Schema project(const TableMetadata& table, const Schema& schema,
               const std::vector<std::string>& names) {
  if (names.empty()) return schema;
  // For each top-level column in the order of first mention, the fields wanted of it.
  std::vector<std::pair<Field, std::vector<int32_t>>> columns;
  for (const std::string& name : names) {
    auto column = find_metadata_column(table, name);
    std::optional<int32_t> wanted;
    if (!column || schema.find(ColumnPath{name}) != nullptr) {
      const ColumnPath path = schema.resolve(name);
      column = schema.field({path.front()});
      wanted = schema.field(path).id;
    }
    auto entry = std::ranges::find(columns, column->id, [](const auto& c) { return c.first.id; });
    if (entry == columns.end()) entry = columns.insert(entry, {*column, {}});
    if (wanted) entry->second.push_back(*wanted);
  }
  Schema projection{.id = schema.id};
  for (const auto& [column, ids] : columns) {
    projection.fields.push_back(ids.empty() ? column : schema.select(ids).fields.front());
  }
  return projection;
}

// Ends planning from inside its visitor.
struct LimitReached : std::exception {};

std::vector<ScanTask> plan_for_reading(const BoundScan& scan) {
  std::vector<ScanTask> tasks;
  // A catalog that takes reports of scans is told of the whole plan.
  std::optional<int64_t> missing = scan.service ? std::nullopt : scan.request.limit;
  try {
    plan_scan(scan, field_ids_of(scan.request.filter), [&](ScanTask&& task) {
      if (missing && task.all_rows_match) *missing -= live_rows(task).value_or(0);
      tasks.push_back(std::move(task));
      if (missing && *missing <= 0) throw LimitReached();
    });
  } catch (const LimitReached&) {
    return tasks;
  }
  return tasks;
}

PlanSummary plan_by_catalog(const BoundScan& scan, const std::function<void(ScanTask&&)>& visit) {
  if (const Field* field = scan.request.projection.find(reserved::kLastUpdatedSequenceNumber)) {
    fail(ErrorKind::Unsupported,
         "'{}' cannot be read: the catalog plans this table's scans, and gives no sequence numbers",
         field->name);
  }
  return scan.service->plan(*scan.snapshot, scan.request.filter, visit);
}

}  // namespace

std::string format_time(int64_t timestamp_ms) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max() / 1000;
  return format_value({TypeKind::TimestampTz},
                      std::clamp(timestamp_ms, -kLargest, kLargest) * 1000);
}

TableView view_as_of(const TableMetadata& table, const AsOf& as_of) {
  return std::visit(
      Overloaded{[&](std::monostate) { return view_of_ref(table, std::string(kMainBranch)); },
                 [&](const AtSnapshot& at) { return view_of_snapshot(table, at.id); },
                 [&](const AtTime& at) { return view_at_time(table, at.timestamp_ms); },
                 [&](const AtRef& at) { return view_of_ref(table, at.name); }},
      as_of);
}

AsOf parse_as_of(const TableMetadata& table, std::string_view text) {
  const auto id = parse_integer(text);
  if (id && table.find_snapshot(*id)) return AtSnapshot{*id};
  if (table.refs.contains(text) || text == kMainBranch) return AtRef{std::string(text)};
  if (id) return AtSnapshot{*id};
  try {
    const int64_t micros = std::get<int64_t>(parse_value({TypeKind::TimestampTz}, text));
    return AtTime{(micros / 1000) - (micros % 1000 < 0 ? 1 : 0)};
  } catch (const Error&) {
    const std::string nearest = suggest_ref(table, text);
    throw Error(ErrorKind::NotFound,
                format_text("'{}' is not a branch, a tag, a snapshot id or a time", text),
                {.hint = nearest.empty() ? "Write a time like '2026-09-24 10:30:00'." : nearest});
  }
}

BoundScan bind_scan(const TableContext& table, const ScanOptions& options) {
  if (options.limit && *options.limit < 0) {
    fail(ErrorKind::InvalidArgument, "the limit must not be negative, but is {}", *options.limit);
  }
  const TableView view = view_as_of(*table.metadata, options.as_of);
  return {.table = table,
          .snapshot = view.snapshot,
          .branch = view.branch,
          .request = {.projection = project(*table.metadata, *view.schema, options.select),
                      .filter = bind_predicate(options.where, *view.schema),
                      .filter_is_hint = options.where_is_hint,
                      .limit = options.limit}};
}

PlanSummary plan_scan(const BoundScan& scan, const std::optional<std::vector<int32_t>>& metrics_for,
                      const std::function<void(ScanTask&&)>& visit) {
  const PlanRequest request{scan.snapshot, scan.request.filter, metrics_for};
  if (!scan.service || !scan.snapshot) return plan_scan(scan.table, request, visit);

  Clock& clock = *scan.table.runtime.clock;
  const int64_t began_ms = clock.now_ms();
  const PlanSummary summary = scan.service->plans(*scan.snapshot)
                                  ? plan_by_catalog(scan, visit)
                                  : plan_scan(scan.table, request, visit);
  scan.service->report_scan(*scan.snapshot, scan.request.projection, summary,
                            std::chrono::milliseconds(clock.now_ms() - began_ms));
  return summary;
}

BatchReader read_scan(const BoundScan& scan) {
  return read_tasks(scan.table, scan.request, plan_for_reading(scan));
}

BatchReader read_row_counts(const BoundScan& scan) {
  std::vector<ScanTask> tasks = plan_for_reading(scan);
  int64_t known = 0;
  std::erase_if(tasks, [&](const ScanTask& task) {
    const std::optional<int64_t> rows = task.all_rows_match ? live_rows(task) : std::nullopt;
    known += rows.value_or(0);
    return rows.has_value();
  });
  ReadRequest request = scan.request;
  request.projection = {};
  if (request.limit) {
    known = std::min(known, *request.limit);
    *request.limit -= known;
  }
  const BatchReader rest = read_tasks(scan.table, std::move(request), std::move(tasks));
  return make_reader(rest->schema(), [known, rest]() mutable {
    if (known == 0) return next_batch(*rest);
    return arrow::RecordBatch::Make(rest->schema(), std::exchange(known, 0), arrow::ArrayVector{});
  });
}

}  // namespace bergy
