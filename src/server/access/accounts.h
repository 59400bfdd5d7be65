#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/access/rights.h"
#include "server/state.h"

namespace bergy::server {

struct Principal {
  std::string name;
  // Exactly one of the two is set.
  std::string secret_hash;
  std::string oidc_subject;
  std::vector<std::string> roles;
  Rights rights;

  bool has_secret(std::string_view secret) const;
};

struct Grant {
  std::string role;
  Privilege privilege = Privilege::Read;
  Object object;
};

// Everyone and everything that is granted, as of one instant.
struct Directory {
  int64_t revision = 0;
  std::map<std::string, Principal, std::less<>> principals;
  std::map<std::string, const Principal*, std::less<>> by_subject;
  std::vector<std::string> roles;
  std::vector<Grant> grants;
};

struct AccountChange {
  int64_t time_ms = 0;
  std::string author;
  std::string change;
};

// Principals, roles and grants, in the server's state. Each change is recorded with its author, and
// holds on every server from its next request. Safe to call from any thread.
class Accounts {
 public:
  Accounts(State& state, Runtime runtime, std::string author);

  std::shared_ptr<const Directory> current();
  std::vector<AccountChange> history();

  // These give the secret, of which only a hash is kept. A new one ends the principal's tokens.
  std::string add_principal(const std::string& name);
  std::string rotate_secret(const std::string& name);
  void add_oidc_principal(const std::string& name, const std::string& subject);
  void remove_principal(const std::string& name);

  void add_role(const std::string& name);
  void remove_role(const std::string& name);
  void assign(const std::string& role, const std::string& principal);
  void unassign(const std::string& role, const std::string& principal);

  // Replaces what the role had on that very object.
  void grant(const Grant& grant);
  void revoke(const std::string& role, const Object& object);
  // Grants follow their object, or without `to` end with it.
  void move_grants(const Object& from, const std::optional<Object>& to);

 private:
  void change(const std::string& description, const State::Work& work);
  void insert_principal(const std::string& name, const std::string& hash,
                        const std::string& subject);

  State& state_;
  Runtime runtime_;
  std::string author_;

  std::mutex mutex_;
  std::optional<int64_t> mark_;
  std::shared_ptr<const Directory> directory_;
};

}  // namespace bergy::server
