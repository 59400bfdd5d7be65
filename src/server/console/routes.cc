#include <arpa/inet.h>

#include "net/url.h"
#include "server/access/sign_in.h"
#include "server/console/console.h"
#include "server/console/handlers.h"
#include "server/console/requests.h"
#include "server/refusal.h"

namespace bergy::server::console {
namespace {

bool is_address(const std::string& host) {
  in_addr address{};
  return host.starts_with('[') || ::inet_pton(AF_INET, host.c_str(), &address) == 1;
}

// `--no-auth` takes any Host for the catalog's clients. But a page of any site can point its own
// name at this server, and the console would then show it rows. A certificate rules that out.
void check_host(const ListenOptions& listen, const Request& request) {
  const std::optional<std::string_view> header = request.header("host");
  if (!header || !listen.tls_key.empty()) return;
  const Url url = Url::parse(format_text("http://{}", *header));
  if (url.is_loopback() || is_address(url.host()) || equals_ignoring_case(url.host(), listen.host))
    return;
  throw Error(ErrorKind::Forbidden,
              "without principals the console answers to no other name than its --host",
              {.hint = "Open it by its IP address, or run 'bergy admin add-principal'."});
}

// The guard has checked `Origin`, which a browser leaves out when a page only embeds a URL.
void check_is_from_own_page(const Console& console, const Call& call) {
  const Request& request = call.request;
  const std::string_view site = request.header("sec-fetch-site").value_or("none");
  if (site != "none" && site != "same-origin") {
    fail(ErrorKind::Forbidden, "the console answers no page of another origin");
  }
  if (!call.services.sign_in.is_required()) check_host(console.options.listen, request);
  // No form can send this type.
  if (call.route.body == Body::Json &&
      !to_lower(request.header("content-type").value_or("")).starts_with("application/json")) {
    throw Refusal(ErrorKind::InvalidArgument, "BadRequestException",
                  "the request's Content-Type must be application/json", 415);
  }
}

// Someone without a grant is shown an empty catalog.
std::vector<Need> on_browsed(const Call& call) {
  const Namespace levels = browsed_namespace(call);
  if (levels.empty()) return {};
  return {{call.route.privilege, Object::of_namespace(levels)}};
}

}  // namespace

std::vector<Route> api_routes(Console& console) {
  using enum Privilege;
  constexpr Body kJson = Body::Json;
  constexpr bool kChanges = true;
  const auto to = [&console](Response (*handler)(Console&, const Call&)) -> Handler {
    return [&console, handler](const Call& call) {
      check_is_from_own_page(console, call);
      Response response = handler(console, call);
      response.headers.emplace_back("Cache-Control", "no-store");
      response.headers.emplace_back("X-Content-Type-Options", "nosniff");
      return response;
    };
  };
#define API "/v1/bergy/console"
#define TABLE API "/namespaces/{namespace}/tables/{table}"
  // clang-format off
  return {
      {"GET", API "/server", "consoleServer", Public, nullptr, to(describe_server)},
      {"GET", API "/session", "consoleSession", SignedIn, nullptr, to(describe_session)},
      {"GET", API "/browse", "consoleBrowse", See, on_browsed, to(browse)},
      {"GET", API "/search", "consoleSearch", SignedIn, nullptr, to(search)},
      {"GET", API "/namespaces/{namespace}/views/{view}",
       "consoleView", Read, on_view, to(describe_view)},

      {"GET", TABLE, "consoleTable", Read, on_table, to(describe_table)},
      {"GET", TABLE "/schemas", "consoleSchemas", Read, on_table, to(list_schemas)},
      {"GET", TABLE "/rows", "consoleRows", Read, on_table, to(show_rows)},

      {"GET", TABLE "/snapshots", "consoleSnapshots", Read, on_table, to(list_snapshots)},
      {"GET", TABLE "/snapshots/{id}", "consoleSnapshot", Read, on_table, to(describe_snapshot)},
      {"GET", TABLE "/snapshots/{id}/changes", "consoleChanges", Read, on_table, to(list_changes)},
      {"POST", TABLE "/rollback",
       "consoleRollback", Write, on_table, to(roll_back), kJson, kChanges},
      {"POST", TABLE "/tags", "consoleTag", Write, on_table, to(create_tag), kJson, kChanges},

      {"GET", TABLE "/tree", "consoleTree", Read, on_table, to(show_tree)},
      {"GET", TABLE "/tree/{index}", "consoleManifest", Read, on_table, to(show_manifest)},
      {"GET", TABLE "/plan", "consolePlan", Read, on_table, to(show_plan)},

      {"GET", TABLE "/health", "consoleHealth", Read, on_table, to(show_health)},
      {"GET", TABLE "/health/history",
       "consoleHistoryHealth", Read, on_table, to(show_history_health)},
      {"GET", TABLE "/maintenance/plan",
       "consoleMaintenancePlan", Read, on_table, to(plan_maintenance)},
      {"GET", TABLE "/maintenance/runs",
       "consoleMaintenanceRuns", Read, on_table, to(list_maintenance_runs)},
      {"POST", TABLE "/maintenance/runs",
       "consoleMaintain", Write, on_table, to(start_maintenance), kJson, kChanges},

      {"GET", API "/admin/accounts", "consoleAccounts", Manage, on_catalog, to(list_accounts)},
      {"GET", API "/admin/history",
       "consoleAccountChanges", Manage, on_catalog, to(list_account_changes)},
      {"GET", API "/admin/audit", "consoleAudit", Manage, on_catalog, to(list_audit_events)},
  };
  // clang-format on
#undef TABLE
#undef API
}

}  // namespace bergy::server::console
