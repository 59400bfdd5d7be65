#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/pointer_catalog.h"
#include "format/json_reader.h"
#include "server/guard.h"
#include "server/http/message.h"

namespace bergy::server {

class Committer;
class Delegation;
class Listener;
class Log;
class Metrics;
class Plans;
class SignIn;
class State;
class TableResponses;
struct Route;

// What handlers work with. It outlives every call.
struct Services {
  PointerCatalog& catalog;
  const Runtime& runtime;
  const std::vector<Route>& routes;
  Guard& guard;
  SignIn& sign_in;
  Delegation& delegation;
  State& state;
  Committer& committer;
  TableResponses& responses;
  Plans& plans;
  Metrics& metrics;
  const Log& log;
  const Listener& listener;
  // Seals pins.
  std::string pin_key;
};

// A request that has found its route.
struct Call {
  Services& services;
  const Request& request;
  const Route& route;
  // From the path: `{namespace}` gives the levels, and `{table}` or `{view}` the name.
  Identifier name;
  // Any other placeholder.
  std::string parameter;
  Properties query;

  Caller caller;
  // Set where the route takes JSON. It dies with the handler.
  const Json* body = nullptr;
  // What the route asked of the guard.
  std::vector<Need> needs;
  // What a handler has to tell the audit log. Never a secret.
  mutable std::string note;

  bool may(Privilege privilege, const Object& object) const {
    return services.guard.allows(caller, {privilege, object});
  }
};

}  // namespace bergy::server
