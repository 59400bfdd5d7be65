#include "base/uuid.h"
#include "catalog/metadata_files.h"
#include "format/json_parts.h"
#include "format/update_json.h"
#include "io/location.h"
#include "server/access/claims.h"
#include "server/refusal.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

Response describe(const LoadedView& view) {
  return object_response([&](JsonWriter& out) {
    out.member("metadata-location", view.metadata_location);
    out.key("metadata").raw(to_json(*view.metadata));
  });
}

LoadedView require_view(const Call& call) {
  LoadedView view = call.services.catalog.find_view(call.name);
  if (!view.metadata) throw no_such(EntryKind::View, call.name);
  return view;
}

// `base` has no metadata for a new view.
LoadedView commit_view(const Call& call, const Identifier& name, const LoadedView& base,
                       std::span<const ViewUpdate> updates) {
  Services& services = call.services;
  ViewMetadata next;
  try {
    next = apply_view_updates(base.metadata.get(), updates, services.runtime.clock->now_ms());
  } catch (const Error& error) {
    // Java's client then throws what its own check of a view would.
    throw Refusal(ErrorKind::InvalidArgument, "IllegalArgumentException", error.what());
  }
  if (base.metadata && next == *base.metadata) return base;
  check_new_locations(base.metadata.get(), next);
  services.guard.vet_view(name, base.metadata.get(), next);
  return services.catalog.replace_view(name, base.metadata_location, std::move(next));
}

std::string read_required_uuid(const Json& requirement) {
  if (requirement["type"].view() != "assert-view-uuid") {
    requirement["type"].refuse("assert-view-uuid");
  }
  return requirement["uuid"].text();
}

}  // namespace

Response create_view(const Call& call) {
  const Json& body = *call.body;
  const Identifier name = named_in_body(call);
  const Schema schema = read_schema(body["schema"]);
  ViewVersion version = read_view_version(body["view-version"]);
  version.schema_id = update::kLastAdded;
  require_free(call, EntryKind::View, name);

  const std::string uuid = random_uuid(*call.services.runtime.random);
  std::string location(
      without_trailing_slashes(body.optional("location", &Json::view).value_or("")));
  if (location.empty()) location = call.services.catalog.default_location(name, uuid);
  const std::vector<ViewUpdate> updates = {
      update::AssignUuid{uuid},
      update::SetLocation{location},
      update::SetProperties{body.optional_properties("properties")},
      update::AddSchema{schema},
      update::AddViewVersion{version},
      update::SetCurrentViewVersion{}};
  return describe(commit_view(call, name, {}, updates));
}

Response register_view(const Call& call) {
  Services& services = call.services;
  const Identifier name = named_in_body(call);
  LoadedView view{.metadata_location = read_metadata_location(call)};
  services.guard.vet_metadata_file(name, view.metadata_location);
  require_free(call, EntryKind::View, name);
  view.metadata = read_view_metadata(*services.catalog.file_io(), view.metadata_location);
  services.guard.vet_registration(view.metadata_location, Occupant::of(name, *view.metadata));
  services.catalog.repoint({.name = name, .kind = EntryKind::View, .to = view.metadata_location});
  return describe(view);
}

Response load_view(const Call& call) { return describe(require_view(call)); }

Response replace_view(const Call& call) {
  check_same_identifier(call);
  const std::vector<std::string> uuids =
      call.body->optional_list("requirements", read_required_uuid);
  const std::vector<ViewUpdate> updates = listed_updates(*call.body).map(read_view_update);
  LoadedView view;
  retry_on_conflict(call, [&] {
    const LoadedView base = require_view(call);
    for (const std::string& uuid : uuids) {
      if (equals_ignoring_case(uuid, base.metadata->uuid)) continue;
      throw Refusal(ErrorKind::Conflict, "CommitFailedException",
                    format_text("Requirement failed: view UUID does not match: it is {}, not {}",
                                base.metadata->uuid, uuid));
    }
    view = commit_view(call, call.name, base, updates);
  });
  return describe(view);
}

Response drop_view(const Call& call) {
  require_entry(call, EntryKind::View, call.name);
  call.services.catalog.drop_view(call.name);
  call.services.guard.dropped(Object::of_view(call.name));
  return no_content();
}

}  // namespace bergy::server
