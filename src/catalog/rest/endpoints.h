#pragma once

#include <string_view>

// The protocol's operations, spelled as /v1/config lists them.
namespace bergy::rest::endpoint {

using Name = std::string_view;

// clang-format off
inline constexpr Name kConfig = "GET /v1/config";

inline constexpr Name kListNamespaces = "GET /v1/{prefix}/namespaces";
inline constexpr Name kCreateNamespace = "POST /v1/{prefix}/namespaces";
inline constexpr Name kLoadNamespace = "GET /v1/{prefix}/namespaces/{namespace}";
inline constexpr Name kNamespaceExists = "HEAD /v1/{prefix}/namespaces/{namespace}";
inline constexpr Name kDropNamespace = "DELETE /v1/{prefix}/namespaces/{namespace}";
inline constexpr Name kUpdateNamespace = "POST /v1/{prefix}/namespaces/{namespace}/properties";

inline constexpr Name kListTables = "GET /v1/{prefix}/namespaces/{namespace}/tables";
inline constexpr Name kCreateTable = "POST /v1/{prefix}/namespaces/{namespace}/tables";
inline constexpr Name kRegisterTable = "POST /v1/{prefix}/namespaces/{namespace}/register";
inline constexpr Name kLoadTable = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}";
inline constexpr Name kUpdateTable = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}";
inline constexpr Name kDropTable = "DELETE /v1/{prefix}/namespaces/{namespace}/tables/{table}";
inline constexpr Name kUnregisterTable = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister";
inline constexpr Name kRenameTable = "POST /v1/{prefix}/tables/rename";
inline constexpr Name kCommitTransaction = "POST /v1/{prefix}/transactions/commit";

inline constexpr Name kCredentials = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials";
inline constexpr Name kSign = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign";
inline constexpr Name kReportMetrics = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics";
inline constexpr Name kPlan = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan";
inline constexpr Name kFetchPlan = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}";
inline constexpr Name kCancelPlan = "DELETE /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}";
inline constexpr Name kFetchTasks = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks";

inline constexpr Name kListViews = "GET /v1/{prefix}/namespaces/{namespace}/views";
inline constexpr Name kCreateView = "POST /v1/{prefix}/namespaces/{namespace}/views";
inline constexpr Name kRegisterView = "POST /v1/{prefix}/namespaces/{namespace}/register-view";
inline constexpr Name kLoadView = "GET /v1/{prefix}/namespaces/{namespace}/views/{view}";
inline constexpr Name kUpdateView = "POST /v1/{prefix}/namespaces/{namespace}/views/{view}";
inline constexpr Name kDropView = "DELETE /v1/{prefix}/namespaces/{namespace}/views/{view}";
inline constexpr Name kRenameView = "POST /v1/{prefix}/views/rename";
// clang-format on

// What a server that lists no endpoints is taken to offer.
inline constexpr Name kAssumed[] = {
    kListNamespaces, kCreateNamespace, kLoadNamespace, kDropNamespace,    kUpdateNamespace,
    kListTables,     kCreateTable,     kLoadTable,     kUpdateTable,      kDropTable,
    kRegisterTable,  kReportMetrics,   kRenameTable,   kCommitTransaction};
// And with `view-endpoints-supported`.
inline constexpr Name kAssumedForViews[] = {kListViews,  kCreateView, kLoadView,
                                            kUpdateView, kDropView,   kRenameView};

}  // namespace bergy::rest::endpoint
