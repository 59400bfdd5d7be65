// Scan planning. A plan is complete in the first response, and is fetched a page at a time. The
// token for the next page holds the request, so any server can plan it again.

#include <algorithm>

#include "base/uuid.h"
#include "plan/appended_files.h"
#include "server/access/delegation.h"
#include "server/plans.h"
#include "server/refusal.h"
#include "server/routes/filter_json.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"
#include "server/routes/task_json.h"

namespace bergy::server {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::InvalidArgument;

// What a request leaves to the table's state.
struct Basis {
  SnapshotPtr snapshot;
  int32_t schema_id = 0;
};

Basis basis_of(const TableMetadata& table, const Json& request) {
  const std::optional<int64_t> at = request.optional("snapshot-id", &Json::int64);
  const std::optional<int64_t> end = request.optional("end-snapshot-id", &Json::int64);
  if (end.has_value() != (request.find("start-snapshot-id") != nullptr) || (end && at)) {
    fail(kInvalid, "a scan takes snapshot-id, or both start-snapshot-id and end-snapshot-id");
  }
  Basis basis{table.head(), table.current_schema_id};
  if (const std::optional<int64_t> id = at ? at : end) {
    basis.snapshot = table.find_snapshot(*id);
    if (!basis.snapshot) fail(kInvalid, "the table has no snapshot {}", *id);
  }
  if (request.optional("use-snapshot-schema", &Json::boolean).value_or(false) && basis.snapshot) {
    basis.schema_id = basis.snapshot->schema_id.value_or(basis.schema_id);
  }
  return basis;
}

std::vector<ScanTask> find_tasks(const TableContext& table, const Json& request,
                                 const Basis& basis) {
  const ScanNames names{table.metadata->schema(basis.schema_id),
                        request.optional("case-sensitive", &Json::boolean).value_or(true)};
  const auto id_of = [&](const Json& name) { return names.field(name.view()).id; };
  request.optional_list("select",
                        [&](const Json& name) { return name.view() == "*" ? 0 : id_of(name); });
  PlanRequest wanted{.snapshot = basis.snapshot,
                     .metrics_for = request.optional_list("stats-fields", id_of)};
  if (const Json* filter = request.find("filter")) wanted.filter = read_filter(*filter, names);
  const Json* start = request.find("start-snapshot-id");
  return start != nullptr ? plan_appended_files(table, start->int64(), wanted)
                          : plan_scan(table, wanted);
}

PlanPtr make_plan(const Call& call, const LoadedTable& table, const std::string& id,
                  const Json& request, const Basis& basis) {
  const Json* filter = request.find("filter");
  auto plan = std::make_shared<const Plan>(
      Plan{.id = id,
           .table = table.metadata,
           .snapshot_id = basis.snapshot ? basis.snapshot->id : 0,
           .schema_id = basis.schema_id,
           .request = request.to_text(),
           .filter = filter != nullptr ? filter->to_text() : "true",
           .tasks = find_tasks(context_of(call, table), request, basis)});
  call.services.plans.keep(plan);
  return plan;
}

std::string token_for(const Plan& plan, size_t first) {
  JsonWriter out;
  out.object([&] {
    out.member("plan", plan.id);
    out.member("first", static_cast<int64_t>(first));
    out.member("snapshot", plan.snapshot_id);
    out.member("schema", plan.schema_id);
    out.key("request").raw(plan.request);
  });
  return out.finish();
}

void write_page(JsonWriter& out, const Plan& plan, size_t first) {
  constexpr size_t kMostTasks = 1000;
  // Each task repeats the filter.
  constexpr size_t kMostFilterBytes = size_t{8} << 20;
  const size_t count =
      std::min(plan.tasks.size() - first,
               std::clamp<size_t>(kMostFilterBytes / plan.filter.size(), 1, kMostTasks));
  write_tasks(out, *plan.table, std::span(plan.tasks).subspan(first, count), plan.filter);
  if (first + count < plan.tasks.size()) {
    out.member("plan-tasks", std::vector{token_for(plan, first + count)});
  }
}

Response completed(const Call& call, const Plan& plan, bool with_id) {
  UnknownFields access = call.services.delegation.access_to(call, call.name, *plan.table);
  std::erase_if(access, [](const auto& member) { return member.first != "storage-credentials"; });
  return object_response([&](JsonWriter& out) {
    out.member("status", "completed");
    if (with_id) out.member("plan-id", plan.id);
    write_page(out, plan, 0);
    out.members(access);
  });
}

PlanPtr require_plan(const Call& call) {
  PlanPtr plan = call.services.plans.find(call.parameter, *require_table(call, call.name).metadata);
  if (plan) return plan;
  throw Refusal(ErrorKind::NotFound, "NoSuchPlanIdException",
                "Plan does not exist: " + call.parameter);
}

// The plan, and the place in it, that a token names.
std::pair<PlanPtr, size_t> resume(const Call& call, const LoadedTable& table, const Json& token) {
  const std::string id = token["plan"].text();
  const int64_t snapshot_id = token["snapshot"].int64();
  const int32_t schema_id = token["schema"].int32();
  if (!parse_uuid(id)) token["plan"].refuse("a UUID");
  PlanPtr plan = call.services.plans.find(id, *table.metadata);
  if (!plan || plan->snapshot_id != snapshot_id || plan->schema_id != schema_id ||
      plan->request != token["request"].to_text()) {
    plan = make_plan(call, table, id, token["request"],
                     {table.metadata->snapshot(snapshot_id), schema_id});
  }
  const int64_t first = token["first"].int64();
  if (first < 0 || first >= std::ssize(plan->tasks)) token["first"].refuse("within the plan");
  return {plan, first};
}

}  // namespace

Response plan_table_scan(const Call& call) {
  const LoadedTable table = require_table(call, call.name);
  const PlanPtr plan = make_plan(call, table, random_uuid(*call.services.runtime.random),
                                 *call.body, basis_of(*table.metadata, *call.body));
  return completed(call, *plan, true);
}

Response fetch_plan(const Call& call) { return completed(call, *require_plan(call), false); }

Response cancel_plan(const Call& call) {
  call.services.plans.forget(require_plan(call));
  return no_content();
}

Response fetch_scan_tasks(const Call& call) {
  const std::string_view token = (*call.body)["plan-task"].view();
  const LoadedTable table = require_table(call, call.name);
  std::pair<PlanPtr, size_t> page;
  try {
    page = read_json(token, [&](const Json& json) { return resume(call, table, json); });
  } catch (const Error& error) {
    if (!error.context().file.empty() || traits_of(error.kind()).http_status >= 500) throw;
    throw Refusal(ErrorKind::NotFound, "NoSuchPlanTaskException",
                  "Plan task does not exist: " + error.message());
  }
  return object_response([&](JsonWriter& out) { write_page(out, *page.first, page.second); });
}

}  // namespace bergy::server
