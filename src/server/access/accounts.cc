#include "server/access/accounts.h"

#include <algorithm>

#include "base/error.h"
#include "format/json_reader.h"
#include "net/crypto.h"

namespace bergy::server {
namespace {

constexpr size_t kLongestName = 128;

// A secret is 256 random bits, so a fast hash is as hard to reverse as a slow one.
std::string hash_of(std::string_view secret) { return to_hex(sha256(secret)); }
std::string new_secret() { return to_hex(random_bytes(32)); }

// A colon would end the name in "NAME:SECRET".
void check_name(std::string_view what, const std::string& name) {
  const bool is_plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-@").contains(static_cast<char>(c));
  });
  if (is_plain && !name.empty() && name.size() <= kLongestName) return;
  fail(ErrorKind::InvalidArgument,
       "the name of a {} must be 1 to {} ASCII letters, digits, '.', '_', '-' or '@'", what,
       kLongestName);
}

std::vector<std::string> stored_names(Database& database, std::string_view what) {
  std::vector<std::string> names;
  const std::string query = format_text("SELECT name FROM bergy_{}s ORDER BY name", what);
  for (Database::Row& row : database.execute(query, {})) names.push_back(std::move(row[0]));
  return names;
}

// `what` is "principal" or "role".
void require(Database& database, std::string_view what, const std::string& name) {
  const std::vector<std::string> names = stored_names(database, what);
  if (std::ranges::contains(names, name)) return;
  const std::string hint =
      format_text("{} 'bergy admin {}s' lists them.", suggest_nearest(name, names), what);
  throw Error(ErrorKind::NotFound, format_text("there is no {} '{}'", what, name),
              {.hint = std::string(trim(hint))});
}

void require_absent(Database& database, std::string_view what, const std::string& name) {
  if (!std::ranges::contains(stored_names(database, what), name)) return;
  fail(ErrorKind::AlreadyExists, "the {} '{}' already exists", what, name);
}

int64_t revision_of(Database& database) {
  const auto rows = database.execute("SELECT MAX(revision) FROM bergy_account_changes", {});
  return parse_integer(rows[0][0]).value_or(0);
}

bool is_on(const Grant& grant, const Object& object) {
  return grant.object.is_entry() == object.is_entry() && grant.object.name == object.name;
}

std::vector<Grant> read_grants(Database& database) {
  std::vector<Grant> grants;
  for (const Database::Row& row : database.execute(
           "SELECT role, privilege, kind, name FROM bergy_grants ORDER BY role, name, kind", {})) {
    grants.push_back({row[0], parse_privilege(row[1]), parse_object(row[2], row[3])});
  }
  return grants;
}

void delete_grant(Database& database, const Grant& grant) {
  database.execute("DELETE FROM bergy_grants WHERE role = ? AND kind = ? AND name = ?",
                   {grant.role, to_string(grant.object.kind), name_of(grant.object)});
}

bool delete_grants(Database& database, const std::string& role, const Object& object) {
  bool found = false;
  for (const Grant& grant : read_grants(database)) {
    if (grant.role != role || !is_on(grant, object)) continue;
    delete_grant(database, grant);
    found = true;
  }
  return found;
}

void put_grant(Database& database, const Grant& grant) {
  delete_grants(database, grant.role, grant.object);
  database.execute("INSERT INTO bergy_grants (role, kind, name, privilege) VALUES (?, ?, ?, ?)",
                   {grant.role, to_string(grant.object.kind), name_of(grant.object),
                    to_string(grant.privilege)});
}

std::shared_ptr<const Directory> read_directory(Database& database) {
  auto directory = std::make_shared<Directory>();
  directory->revision = revision_of(database);
  directory->roles = stored_names(database, "role");
  directory->grants = read_grants(database);
  for (const Database::Row& row :
       database.execute("SELECT name, secret_hash, oidc_subject FROM bergy_principals", {})) {
    const Principal& principal = directory->principals[row[0]] = {row[0], row[1], row[2]};
    if (!row[2].empty()) directory->by_subject[row[2]] = &principal;
  }
  std::map<std::string, std::vector<Principal*>> members;
  for (const Database::Row& row :
       database.execute("SELECT role, principal FROM bergy_members ORDER BY role", {})) {
    members[row[0]].emplace_back(&directory->principals.at(row[1]))->roles.push_back(row[0]);
  }
  for (const Grant& grant : directory->grants) {
    for (Principal* member : members[grant.role]) member->rights.add(grant.object, grant.privilege);
  }
  return directory;
}

}  // namespace

bool Principal::has_secret(std::string_view secret) const {
  return equal_secrets(hash_of(secret), secret_hash);
}

Accounts::Accounts(State& state, Runtime runtime, std::string author)
    : state_(state), runtime_(std::move(runtime)), author_(std::move(author)) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  state.migrate(
      "accounts",
      {"CREATE TABLE bergy_principals (name VARCHAR(128) NOT NULL PRIMARY KEY, "
       "secret_hash VARCHAR(64) NOT NULL, oidc_subject TEXT NOT NULL)",
       "CREATE TABLE bergy_roles (name VARCHAR(128) NOT NULL PRIMARY KEY)",
       "CREATE TABLE bergy_members (role VARCHAR(128) NOT NULL, principal VARCHAR(128) NOT NULL, "
       "PRIMARY KEY (role, principal))",
       "CREATE TABLE bergy_grants (role VARCHAR(128) NOT NULL, kind VARCHAR(16) NOT NULL, "
       "name TEXT NOT NULL, privilege VARCHAR(16) NOT NULL)",
       "CREATE TABLE bergy_account_changes (revision BIGINT NOT NULL PRIMARY KEY, "
       "time_ms BIGINT NOT NULL, author TEXT NOT NULL, description TEXT NOT NULL)"});
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

std::shared_ptr<const Directory> Accounts::current() {
  const std::scoped_lock lock(mutex_);
  const std::optional<int64_t> mark = state_.change_mark();
  if (mark && mark == mark_) return directory_;
  state_.read([&](Database& database) {
    if (!directory_ || directory_->revision != revision_of(database)) {
      directory_ = read_directory(database);
    }
  });
  mark_ = mark;
  return directory_;
}

std::vector<AccountChange> Accounts::history() {
  std::vector<AccountChange> changes;
  state_.read([&](Database& database) {
    for (const Database::Row& row : database.execute(
             "SELECT time_ms, author, description FROM bergy_account_changes ORDER BY revision",
             {})) {
      changes.push_back({parse_integer(row[0]).value_or(0), row[1], row[2]});
    }
  });
  return changes;
}

void Accounts::change(const std::string& description, const State::Work& work) {
  state_.write([&](Database& database) {
    work(database);
    database.execute(
        "INSERT INTO bergy_account_changes (revision, time_ms, author, description) "
        "VALUES (?, ?, ?, ?)",
        {std::to_string(revision_of(database) + 1), std::to_string(runtime_.clock->now_ms()),
         author_, description});
  });
}

void Accounts::insert_principal(const std::string& name, const std::string& hash,
                                const std::string& subject) {
  check_name("principal", name);
  change("add-principal " + name, [&](Database& database) {
    require_absent(database, "principal", name);
    const auto same =
        database.execute("SELECT name FROM bergy_principals WHERE oidc_subject = ?", {subject});
    if (!subject.empty() && !same.empty()) {
      fail(ErrorKind::AlreadyExists, "the principal '{}' already has that subject", same[0][0]);
    }
    database.execute(
        "INSERT INTO bergy_principals (name, secret_hash, oidc_subject) VALUES (?, ?, ?)",
        {name, hash, subject});
  });
}

std::string Accounts::add_principal(const std::string& name) {
  std::string secret = new_secret();
  insert_principal(name, hash_of(secret), "");
  return secret;
}

void Accounts::add_oidc_principal(const std::string& name, const std::string& subject) {
  if (subject.empty() || !is_utf8(subject)) {
    fail(ErrorKind::InvalidArgument, "an OIDC subject must be UTF-8 text, and not empty");
  }
  insert_principal(name, "", subject);
}

std::string Accounts::rotate_secret(const std::string& name) {
  std::string secret = new_secret();
  change("rotate-secret " + name, [&](Database& database) {
    require(database, "principal", name);
    const auto rows =
        database.execute("SELECT secret_hash FROM bergy_principals WHERE name = ?", {name});
    if (rows[0][0].empty()) {
      fail(ErrorKind::InvalidArgument, "'{}' signs in by OIDC, and has no secret here", name);
    }
    database.execute("UPDATE bergy_principals SET secret_hash = ? WHERE name = ?",
                     {hash_of(secret), name});
  });
  return secret;
}

void Accounts::remove_principal(const std::string& name) {
  change("remove-principal " + name, [&](Database& database) {
    require(database, "principal", name);
    database.execute("DELETE FROM bergy_members WHERE principal = ?", {name});
    database.execute("DELETE FROM bergy_principals WHERE name = ?", {name});
  });
}

void Accounts::add_role(const std::string& name) {
  check_name("role", name);
  change("add-role " + name, [&](Database& database) {
    require_absent(database, "role", name);
    database.execute("INSERT INTO bergy_roles (name) VALUES (?)", {name});
  });
}

void Accounts::remove_role(const std::string& name) {
  change("remove-role " + name, [&](Database& database) {
    require(database, "role", name);
    database.execute("DELETE FROM bergy_grants WHERE role = ?", {name});
    database.execute("DELETE FROM bergy_members WHERE role = ?", {name});
    database.execute("DELETE FROM bergy_roles WHERE name = ?", {name});
  });
}

void Accounts::assign(const std::string& role, const std::string& principal) {
  change(format_text("assign {} {}", role, principal), [&](Database& database) {
    require(database, "role", role);
    require(database, "principal", principal);
    database.execute("DELETE FROM bergy_members WHERE role = ? AND principal = ?",
                     {role, principal});
    database.execute("INSERT INTO bergy_members (role, principal) VALUES (?, ?)",
                     {role, principal});
  });
}

void Accounts::unassign(const std::string& role, const std::string& principal) {
  change(format_text("unassign {} {}", role, principal), [&](Database& database) {
    require(database, "role", role);
    require(database, "principal", principal);
    constexpr std::string_view kMember = "FROM bergy_members WHERE role = ? AND principal = ?";
    if (database.execute(format_text("SELECT role {}", kMember), {role, principal}).empty()) {
      fail(ErrorKind::NotFound, "'{}' does not have the role '{}'", principal, role);
    }
    database.execute(format_text("DELETE {}", kMember), {role, principal});
  });
}

void Accounts::grant(const Grant& grant) {
  change(format_text("grant {} {} {}", grant.role, to_string(grant.privilege),
                     to_string(grant.object)),
         [&](Database& database) {
           require(database, "role", grant.role);
           put_grant(database, grant);
         });
}

void Accounts::revoke(const std::string& role, const Object& object) {
  change(format_text("revoke {} {}", role, to_string(object)), [&](Database& database) {
    require(database, "role", role);
    if (delete_grants(database, role, object)) return;
    throw Error(ErrorKind::NotFound,
                format_text("the role '{}' has no grant on the {}", role, to_string(object)),
                {.hint = "It may have one on what that lies in: see 'bergy admin grants'."});
  });
}

void Accounts::move_grants(const Object& from, const std::optional<Object>& to) {
  const auto is_affected = [&](const Grant& grant) { return is_on(grant, from); };
  if (std::ranges::none_of(current()->grants, is_affected)) return;
  const std::string description =
      to ? format_text("moved the grants on {} to {}", to_string(from), name_of(*to))
         : format_text("dropped the grants on {}", to_string(from));
  change(description, [&](Database& database) {
    for (const Grant& grant : read_grants(database)) {
      if (!is_affected(grant)) continue;
      delete_grant(database, grant);
      if (to) put_grant(database, {grant.role, grant.privilege, *to});
    }
  });
}

}  // namespace bergy::server
