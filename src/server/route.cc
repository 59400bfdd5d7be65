#include "server/route.h"

#include <algorithm>

#include "server/routes/handlers.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

std::vector<Need> on_listed_parent(const Call& call) {
  return {{call.route.privilege, Object::of_namespace(listed_parent(call))}};
}

std::vector<Need> on_new_parent(const Call& call) {
  Namespace parent = read_namespace((*call.body)["namespace"]);
  if (!parent.empty()) parent.pop_back();
  return {{call.route.privilege, Object::of_namespace(parent)}};
}

// Replacing a table is as much as dropping it.
std::vector<Need> on_registration(const Call& call) {
  std::vector<Need> needs = on_namespace(call);
  if (call.body->optional("overwrite", &Json::boolean).value_or(false)) {
    needs.push_back({Privilege::Manage, Object::of_table(named_in_body(call))});
  }
  return needs;
}

template <Object::Kind kKind>
std::vector<Need> on_rename(const Call& call) {
  const Identifier destination = read_identifier((*call.body)["destination"]);
  return {{call.route.privilege, {kKind, read_identifier((*call.body)["source"])}},
          {Privilege::Write, Object::of_namespace(destination.levels)}};
}

// A commit that creates its table needs what creating one does.
Need need_of_commit(const Call& call, const Identifier& table, const Json& commit) {
  const bool creates = std::ranges::any_of(commit["requirements"].items(), [](const Json& one) {
    return equals_ignoring_case(one["type"].view(), "assert-create");
  });
  if (commit["updates"].items().empty()) return {Privilege::Read, Object::of_table(table)};
  return {call.route.privilege,
          creates ? Object::of_namespace(table.levels) : Object::of_table(table)};
}

std::vector<Need> on_commit(const Call& call) {
  return {need_of_commit(call, call.name, *call.body)};
}

std::vector<Need> on_transaction(const Call& call) {
  return (*call.body)["table-changes"].map([&](const Json& commit) {
    return need_of_commit(call, read_identifier(commit["identifier"]), commit);
  });
}

}  // namespace

std::vector<Need> on_catalog(const Call& call) { return {{call.route.privilege, Object()}}; }

std::vector<Need> on_namespace(const Call& call) {
  return {{call.route.privilege, Object::of_namespace(call.name.levels)}};
}

std::vector<Need> on_table(const Call& call) {
  return {{call.route.privilege, Object::of_table(call.name)}};
}

std::vector<Need> on_view(const Call& call) {
  return {{call.route.privilege, Object::of_view(call.name)}};
}

std::vector<Route> standard_routes() {
  using enum Privilege;
  constexpr Body kJson = Body::Json;
  constexpr Body kNone = Body::None;
  constexpr bool kChanges = true;
  // clang-format off
  return {
      {"GET", "/healthz", "health", Public, nullptr, health},
      {"HEAD", "/healthz", "health", Public, nullptr, health},
      {"GET", "/metrics", "metrics", Public, nullptr, show_metrics},
      {"GET", "/v1/config", "getConfig", SignedIn, nullptr, get_config},
      {"POST", "/v1/oauth/tokens", "getToken", Public, nullptr, get_token},

      {"GET", "/v1/{prefix}/namespaces",
       "listNamespaces", See, on_listed_parent, list_namespaces},
      {"POST", "/v1/{prefix}/namespaces",
       "createNamespace", Write, on_new_parent, create_namespace, kJson, kChanges},
      {"GET", "/v1/{prefix}/namespaces/{namespace}",
       "loadNamespaceMetadata", See, on_namespace, load_namespace},
      {"HEAD", "/v1/{prefix}/namespaces/{namespace}",
       "namespaceExists", See, on_namespace, namespace_exists},
      {"DELETE", "/v1/{prefix}/namespaces/{namespace}",
       "dropNamespace", Manage, on_namespace, drop_namespace, kNone, kChanges},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/properties",
       "updateProperties", Manage, on_namespace, update_namespace, kJson, kChanges},

      {"GET", "/v1/{prefix}/namespaces/{namespace}/tables",
       "listTables", See, on_namespace, list_tables},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables",
       "createTable", Write, on_namespace, create_table, kJson, kChanges, load_new_table},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/register",
       "registerTable", Write, on_registration, register_table, kJson, kChanges, load_new_table},
      {"GET", "/v1/{prefix}/namespaces/{namespace}/tables/{table}",
       "loadTable", Read, on_table, load_table},
      {"HEAD", "/v1/{prefix}/namespaces/{namespace}/tables/{table}",
       "tableExists", See, on_table, table_exists},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}",
       "updateTable", Write, on_commit, update_table, kJson, kChanges, load_updated_table},
      {"DELETE", "/v1/{prefix}/namespaces/{namespace}/tables/{table}",
       "dropTable", Manage, on_table, drop_table, kNone, kChanges},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister",
       "unregisterTable", Manage, on_table, unregister_table, kNone, kChanges},
      {"POST", "/v1/{prefix}/tables/rename",
       "renameTable", Manage, on_rename<Object::Kind::Table>, rename_table, kJson, kChanges},
      {"POST", "/v1/{prefix}/transactions/commit",
       "commitTransaction", Write, on_transaction, commit_transaction, kJson, kChanges},
      {"GET", "/v1/{prefix}/bergy/pins",
       "pinTables", SignedIn, nullptr, pin_tables},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics",
       "reportMetrics", Read, on_table, report_metrics, kJson},
      {"GET", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials",
       "loadCredentials", Read, on_table, load_credentials},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/sign",
       "signRequest", Read, on_table, sign_request, kJson},

      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/plan",
       "planTableScan", Read, on_table, plan_table_scan, kJson},
      {"GET", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}",
       "fetchPlanningResult", Read, on_table, fetch_plan},
      {"DELETE", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}",
       "cancelPlanning", Read, on_table, cancel_plan},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks",
       "fetchScanTasks", Read, on_table, fetch_scan_tasks, kJson},

      {"GET", "/v1/{prefix}/namespaces/{namespace}/views",
       "listViews", See, on_namespace, list_views},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/views",
       "createView", Write, on_namespace, create_view, kJson, kChanges},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/register-view",
       "registerView", Write, on_namespace, register_view, kJson, kChanges},
      {"GET", "/v1/{prefix}/namespaces/{namespace}/views/{view}",
       "loadView", Read, on_view, load_view},
      {"HEAD", "/v1/{prefix}/namespaces/{namespace}/views/{view}",
       "viewExists", See, on_view, view_exists},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/views/{view}",
       "replaceView", Write, on_view, replace_view, kJson, kChanges},
      {"DELETE", "/v1/{prefix}/namespaces/{namespace}/views/{view}",
       "dropView", Manage, on_view, drop_view, kNone, kChanges},
      {"POST", "/v1/{prefix}/views/rename",
       "renameView", Manage, on_rename<Object::Kind::View>, rename_view, kJson, kChanges},
  };
  // clang-format on
}

}  // namespace bergy::server
