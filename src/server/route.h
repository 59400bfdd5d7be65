#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "server/call.h"

namespace bergy::server {

using Handler = std::function<Response(const Call&)>;

// Finds what a call needs. Most give the route's privilege on one object.
using Target = std::vector<Need> (*)(const Call& call);

enum class Body : uint8_t { None, Json };

struct Route {
  std::string_view method;
  // As the specification spells it. `{prefix}` is empty.
  std::string_view path;
  // For logs and metrics.
  std::string_view operation;
  Privilege privilege = Privilege::Manage;
  Target target = nullptr;  // Null only where no grant is needed.
  Handler handler;
  Body body = Body::None;
  // Whether it changes the catalog, and so honours `Idempotency-Key`.
  bool changes = false;
  // Answers a repeated key, in place of a stored body.
  Handler replay;
};

// The catalog's routes and the server's own.
std::vector<Route> standard_routes();

// Targets named by the path.
std::vector<Need> on_catalog(const Call& call);
std::vector<Need> on_namespace(const Call& call);
std::vector<Need> on_table(const Call& call);
std::vector<Need> on_view(const Call& call);

}  // namespace bergy::server
