// Principals, roles, grants and the audit log. They are changed only by `bergy admin`.

#include <algorithm>
#include <ranges>

#include "server/access/audit_reader.h"
#include "server/console/console.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"

namespace bergy::server::console {
namespace {

void write_role(JsonWriter& out, const Directory& directory, const std::string& role) {
  std::vector<std::string> members;
  for (const auto& [name, principal] : directory.principals) {
    if (std::ranges::contains(principal.roles, role)) members.push_back(name);
  }
  std::vector<const Grant*> grants;
  for (const Grant& grant : directory.grants) {
    if (grant.role == role) grants.push_back(&grant);
  }
  out.member("name", role);
  out.member("principals", members);
  write_objects(out, "grants", grants, [&](const Grant* grant) {
    out.member("privilege", to_string(grant->privilege));
    out.member("kind", to_string(grant->object.kind));
    out.member("name", name_of(grant->object));
  });
}

bool is_change(const Call& call, const AuditEvent& event) {
  return std::ranges::any_of(call.services.routes, [&](const Route& route) {
    return route.changes && route.operation == event.operation;
  });
}

bool mentions(const AuditEvent& event, std::string_view lower_case_text) {
  return to_lower(format_text("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", event.operation, event.principal,
                              event.peer, event.path, event.needs, event.note, event.status,
                              event.error))
      .contains(lower_case_text);
}

AuditSearch search_of(const Call& call) {
  const std::string_view only = chosen_only(call, {"changes", "refused"});
  AuditSearch search{.limit = window_of(call).limit};
  if (!text_property(call.query, "before").empty()) {
    search.before = integer_property(call.query, "before", 0);
  }
  search.keep = [&call, only,
                 text = to_lower(text_property(call.query, "q"))](const AuditEvent& event) {
    return (only != "changes" || is_change(call, event)) &&
           (only != "refused" || event.status >= 400) && mentions(event, text);
  };
  return search;
}

void write_event(JsonWriter& out, const AuditEvent& event) {
  out.member("time", event.time_ms);
  out.member("operation", event.operation);
  write_text_or_null(out, "principal", event.principal);
  write_text_or_null(out, "peer", event.peer);
  out.member("path", event.path);
  write_text_or_null(out, "needs", event.needs);
  write_text_or_null(out, "note", event.note);
  out.member("status", event.status);
  write_text_or_null(out, "error", event.error);
}

}  // namespace

Response list_accounts(Console& console, const Call& /*call*/) {
  const std::shared_ptr<const Directory> directory = console.accounts.current();
  return object_response([&](JsonWriter& out) {
    write_objects(out, "principals", std::views::values(directory->principals),
                  [&](const Principal& principal) {
                    out.member("name", principal.name);
                    write_text_or_null(out, "oidcSubject", principal.oidc_subject);
                    out.member("roles", principal.roles);
                  });
    write_objects(out, "roles", directory->roles,
                  [&](const std::string& role) { write_role(out, *directory, role); });
  });
}

Response list_account_changes(Console& console, const Call& call) {
  const Window window = window_of(call);
  std::vector<AccountChange> changes = console.accounts.history();
  std::ranges::reverse(changes);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, changes, [&](const AccountChange& change) {
      out.member("time", change.time_ms);
      out.member("author", displayable(change.author));
      out.member("change", displayable(change.change));
    });
  });
}

Response list_audit_events(Console& console, const Call& call) {
  const std::string& file = console.options.audit_file;
  const AuditSearch search = search_of(call);
  const AuditEvents events = file.empty() ? AuditEvents() : search_audit_log(file, search);
  return object_response([&](JsonWriter& out) {
    out.member("isEnabled", !file.empty());
    write_objects(out, "items", events.newest_first,
                  [&](const AuditEvent& event) { write_event(out, event); });
    write_id(out, "next", events.next);
  });
}

}  // namespace bergy::server::console
