#include "cli/admin_command.h"

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "cli/commands.h"
#include "server/access/accounts.h"

namespace bergy::cli {
namespace {

using server::Accounts;

struct Admin {
  Accounts& accounts;
  const AdminCommand& command;
  Output& output;

  // Empty for one that was left out.
  std::string argument(size_t index) const {
    return index < command.arguments.size() ? command.arguments[index] : "";
  }
};

struct Action {
  std::string_view name;
  // One in brackets may be left out.
  std::string_view arguments;
  std::string_view help;
  void (*run)(const Admin&);
};

void print_credential(const Admin& admin, const std::function<std::string()>& make_secret) {
  Listing listing(admin.output, {{"principal"}, {"credential"}});
  const std::string name = admin.argument(0);
  listing.add({name, format_text("{}:{}", name, make_secret())});
  listing.finish();
  report("Keep the credential: it cannot be shown again.");
}

void add_principal(const Admin& admin) {
  if (const std::optional<std::string>& subject = admin.command.oidc_subject) {
    return admin.accounts.add_oidc_principal(admin.argument(0), *subject);
  }
  print_credential(admin, [&] { return admin.accounts.add_principal(admin.argument(0)); });
}

void rotate_secret(const Admin& admin) {
  print_credential(admin, [&] { return admin.accounts.rotate_secret(admin.argument(0)); });
}

void grant(const Admin& admin) {
  admin.accounts.grant({admin.argument(0), server::parse_privilege(admin.argument(1)),
                        server::parse_object(admin.argument(2), admin.argument(3))});
}

void revoke(const Admin& admin) {
  admin.accounts.revoke(admin.argument(0),
                        server::parse_object(admin.argument(1), admin.argument(2)));
}

void list_principals(const Admin& admin) {
  Listing listing(admin.output, {{"principal"}, {"oidc_subject"}, {"roles"}});
  for (const auto directory = admin.accounts.current();
       const auto& [name, principal] : directory->principals) {
    const std::string& subject = principal.oidc_subject;
    listing.add({name, subject.empty() ? Value() : Value(subject), join(principal.roles, ",")});
  }
  listing.finish();
}

void list_roles(const Admin& admin) {
  Listing listing(admin.output, {{"role"}});
  for (const auto directory = admin.accounts.current();
       const std::string& role : directory->roles) {
    listing.add({role});
  }
  listing.finish();
}

void list_grants(const Admin& admin) {
  Listing listing(admin.output, {{"role"}, {"privilege"}, {"kind"}, {"name"}});
  for (const auto directory = admin.accounts.current();
       const server::Grant& grant : directory->grants) {
    listing.add({grant.role, std::string(to_string(grant.privilege)),
                 std::string(to_string(grant.object.kind)), name_of(grant.object)});
  }
  listing.finish();
}

void list_history(const Admin& admin) {
  Listing listing(admin.output, {{"time", TypeKind::TimestampTz}, {"author"}, {"change"}});
  for (const server::AccountChange& change : admin.accounts.history()) {
    listing.add({change.time_ms * 1000, change.author, change.change});
  }
  listing.finish();
}

constexpr auto kActions = std::to_array<Action>({
    {"add-principal", "NAME", "Prints its credential, unless it signs in by OIDC", add_principal},
    {"rotate-secret", "NAME", "Prints a new credential, and ends the old one's tokens",
     rotate_secret},
    {"remove-principal", "NAME", "",
     [](const Admin& admin) { admin.accounts.remove_principal(admin.argument(0)); }},
    {"add-role", "ROLE", "",
     [](const Admin& admin) { admin.accounts.add_role(admin.argument(0)); }},
    {"remove-role", "ROLE", "With its grants",
     [](const Admin& admin) { admin.accounts.remove_role(admin.argument(0)); }},
    {"assign", "ROLE PRINCIPAL", "",
     [](const Admin& admin) { admin.accounts.assign(admin.argument(0), admin.argument(1)); }},
    {"unassign", "ROLE PRINCIPAL", "",
     [](const Admin& admin) { admin.accounts.unassign(admin.argument(0), admin.argument(1)); }},
    {"grant", "ROLE PRIVILEGE KIND [NAME]", "PRIVILEGE is read, write or manage", grant},
    {"revoke", "ROLE KIND [NAME]", "KIND is catalog, namespace, table or view", revoke},
    {"principals", "", "", list_principals},
    {"roles", "", "", list_roles},
    {"grants", "", "", list_grants},
    {"history", "", "Who changed any of this, and when", list_history},
});

const Action& action_of(const AdminCommand& command) {
  const auto* action = std::ranges::find(kActions, command.action, &Action::name);
  if (action == kActions.end()) {
    const std::string hint = suggest_nearest(command.action, admin_action_names());
    throw Error(ErrorKind::Usage, format_text("unknown action '{}'", command.action),
                {.hint = hint.empty() ? "Run 'bergy admin --help' for usage." : hint});
  }
  const size_t most = action->arguments.empty() ? 0 : split(action->arguments, ' ').size();
  const size_t least = most - (action->arguments.ends_with(']') ? 1 : 0);
  if (command.arguments.size() < least || command.arguments.size() > most) {
    fail(ErrorKind::Usage, "'{}' takes {}", action->name,
         most == 0 ? "no arguments" : action->arguments);
  }
  if (command.oidc_subject && action->run != add_principal) {
    fail(ErrorKind::Usage, "--oidc-subject goes only with add-principal");
  }
  return *action;
}

std::string user_name() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? entry.pw_name : format_text("user {}", ::getuid());
}

}  // namespace

std::string admin_actions_help() {
  std::string help;
  for (const Action& action : kActions) {
    const std::string usage = format_text("{} {}", action.name, action.arguments);
    help += format_text("  {}\n", trim(format_text("{:<34}{}", usage, action.help)));
  }
  return help;
}

std::vector<std::string> admin_action_names() {
  std::vector<std::string> names;
  for (const Action& action : kActions) names.emplace_back(action.name);
  return names;
}

void run(const AdminCommand& command, const Context& context) {
  const Action& action = action_of(command);
  const BackendOptions catalog = context.backend_options();
  if (command.state_uri.empty() && text_property(catalog.properties, "uri").starts_with("http")) {
    throw Error(
        ErrorKind::Usage, "accounts are not managed through a REST catalog",
        {.hint = "Run this beside the server, with its --catalog, --warehouse or --state."});
  }
  const std::optional<std::string> file = server::State::file_of(command.state_uri, catalog);
  if (file && ::access(file->c_str(), F_OK) != 0) {
    report(format_text(
        "note: no server has used {} yet. If one is running, give this its --catalog, --warehouse "
        "or --state.",
        *file));
  }
  server::State state(command.state_uri, catalog);
  Accounts accounts(state, context.runtime, user_name());
  action.run({accounts, command, context.output});
}

}  // namespace bergy::cli
