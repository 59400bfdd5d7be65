#include <set>

#include "server/access/claims.h"
#include "server/refusal.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

Response describe(const Namespace& name, const Properties& properties) {
  return object_response([&](JsonWriter& out) {
    out.member("namespace", name);
    out.member("properties", properties);
  });
}

}  // namespace

Response list_namespaces(const Call& call) {
  const Namespace parent = listed_parent(call);
  require_namespace(call, parent);
  std::vector<std::string> last_levels;
  for (const Namespace& child : call.services.catalog.list_namespaces(parent)) {
    if (call.may(Privilege::See, Object::of_namespace(child))) last_levels.push_back(child.back());
  }
  return listing(call, "namespaces", std::move(last_levels),
                 [&](JsonWriter& out, const std::string& level) {
                   Namespace child = parent;
                   child.push_back(level);
                   out.value(child);
                 });
}

Response create_namespace(const Call& call) {
  const Namespace name = read_namespace((*call.body)["namespace"]);
  const Properties properties = call.body->optional_properties("properties");
  call.services.guard.vet_namespace(name, properties);
  try {
    call.services.catalog.create_namespace(name, properties);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AlreadyExists) throw;
    throw already_exists("Namespace already exists: " + join(name, "."));
  }
  return describe(name, properties);
}

Response load_namespace(const Call& call) {
  require_namespace(call, call.name.levels);
  PointerCatalog& catalog = call.services.catalog;
  Properties properties = catalog.namespace_properties(call.name.levels);
  // Trino creates no table in a namespace that has none.
  const std::string folder = folder_of_namespace(catalog, call.name.levels);
  if (!folder.empty()) properties.emplace("location", folder);
  return describe(call.name.levels, properties);
}

Response namespace_exists(const Call& call) {
  require_namespace(call, call.name.levels);
  return no_content();
}

Response drop_namespace(const Call& call) {
  require_namespace(call, call.name.levels);
  call.services.catalog.drop_namespace(call.name.levels);
  call.services.guard.dropped(Object::of_namespace(call.name.levels));
  return no_content();
}

Response update_namespace(const Call& call) {
  const Namespace& name = call.name.levels;
  const Properties updates = call.body->optional_properties("updates");
  const std::vector<std::string> removals = call.body->optional_list("removals", &Json::text);
  require_namespace(call, name);
  call.services.guard.vet_namespace(name, updates);

  const Properties before = call.services.catalog.namespace_properties(name);
  std::vector<std::string> removed;
  std::vector<std::string> missing;
  for (const std::string& key : std::set(removals.begin(), removals.end())) {
    if (updates.contains(key)) {
      throw Refusal(ErrorKind::InvalidArgument, "UnprocessableEntityException",
                    format_text("the property '{}' cannot be both set and removed", key), 422);
    }
    (before.contains(key) ? removed : missing).push_back(key);
  }
  call.services.catalog.update_namespace_properties(name, updates, removals);
  return object_response([&](JsonWriter& out) {
    out.key("updated").array(updates, [&](JsonWriter&, const auto& set) { out.value(set.first); });
    out.member("removed", removed);
    out.member("missing", missing);
  });
}

}  // namespace bergy::server
