#include <algorithm>

#include "base/uuid.h"
#include "catalog/metadata_files.h"
#include "catalog/rest/extensions.h"
#include "format/json_parts.h"
#include "format/table_creation.h"
#include "format/update_json.h"
#include "io/location.h"
#include "maintain/clean/neighbours.h"
#include "server/access/delegation.h"
#include "server/committer.h"
#include "server/log.h"
#include "server/refusal.h"
#include "server/route.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"
#include "server/table_responses.h"
#include "table/reachable_files.h"

namespace bergy::server {
namespace {

// Without storage access, as after a commit.
Response bare_response(const Call& call, const LoadedTable& table) {
  // A response that is stored under its key must suit any client that asks again.
  const bool may_gzip = call.route.replay && call.request.accepts_gzip();
  return call.services.responses.of(table, Snapshots::All)->to_response(may_gzip);
}

Response new_table_response(const Call& call, const Identifier& name, const LoadedTable& table) {
  return call.services.responses.of(table, Snapshots::All)
      ->to_response(call.request.accepts_gzip(),
                    call.services.delegation.access_to(call, name, *table.metadata));
}

// A client deletes its files when a commit is refused, so nothing after the swap may look like
// that.
Response after_commit(const std::function<Response()>& respond) {
  try {
    return respond();
  } catch (const Error& error) {
    fail(ErrorKind::CommitUnknown, "the change was made, but cannot be described: {}",
         error.message());
  }
}

bool has_tag(std::string_view list, std::string_view etag) {
  const auto opaque = [](std::string_view tag) {
    return tag.substr(tag.starts_with("W/") ? 2 : 0);
  };
  return std::ranges::any_of(
      split(list, ','), [&](const std::string& tag) { return opaque(trim(tag)) == opaque(etag); });
}

Snapshots snapshots_wanted(const Call& call) {
  const std::string wanted = to_lower(text_property(call.query, "snapshots", "all"));
  if (wanted != "all" && wanted != "refs") {
    fail(ErrorKind::InvalidArgument, "'snapshots' must be all or refs, not '{}'", wanted);
  }
  return wanted == "all" ? Snapshots::All : Snapshots::Refs;
}

bool is_staged(const Call& call) {
  return call.route.operation == "createTable" &&
         call.body->optional("stage-create", &Json::boolean).value_or(false);
}

TableCommit read_creation(const Call& call, const Identifier& name) {
  const Json& body = *call.body;
  TableDefinition definition{.schema = read_schema(body["schema"]),
                             .properties = body.optional_properties("properties"),
                             .location = body.optional("location", &Json::text).value_or("")};
  PartitionSpec spec;
  if (const Json* given = body.find("partition-spec"))
    spec.fields = read_partition_fields((*given)["fields"]);
  const SortOrder order = body.optional("write-order", read_sort_order).value_or(SortOrder());
  require_free(call, EntryKind::Table, name);

  const std::string uuid = random_uuid(*call.services.runtime.random);
  definition.location = definition.location.empty()
                            ? call.services.catalog.default_location(name, uuid)
                            : std::string(without_trailing_slashes(definition.location));
  return {name, {require::Absent{}}, updates_to_create(definition, uuid, spec, order)};
}

TableCommit read_commit(const Identifier& table, const Json& json) {
  return {table, json["requirements"].map(read_table_requirement),
          listed_updates(json).map(read_table_update),
          json.optional(rest::kExactBaseMember, &Json::text).value_or("")};
}

// The pointer goes only if it is still at the version that `before` was given.
void remove_loaded(const Call& call, const std::function<void(const LoadedTable&)>& before) {
  retry_on_conflict(call, [&] {
    const LoadedTable table = require_table(call, call.name);
    before(table);
    call.services.catalog.repoint({.name = call.name, .from = table.metadata_location});
  });
  call.services.guard.dropped(Object::of_table(call.name));
}

// Without naming the other table, which the caller may have no right to see.
void refuse_to_purge_twin(const Call& call, const LoadedTable& last) {
  const std::shared_ptr<CatalogBackend> borrowed(std::shared_ptr<void>(), &call.services.catalog);
  MaintainedTable table(call.name, borrowed, last, call.services.runtime, {});
  try {
    refuse_twin(table);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::InvalidArgument) throw;
    fail(ErrorKind::InvalidArgument,
         "the table's files are shared with another table: drop it without purging");
  }
}

void purge(const Call& call) {
  require_entry(call, EntryKind::Table, call.name);
  if (call.services.catalog.purge_table(call.name)) {
    return call.services.guard.dropped(Object::of_table(call.name));
  }
  std::vector<std::string> files;
  std::shared_ptr<FileIO> io;
  remove_loaded(call, [&](const LoadedTable& last) {
    const TableContext table = context_of(call, last);
    // While the table is there to say which folders are its own.
    table.io->exists(last.metadata_location);
    files = files_to_purge(table, last.metadata_location);
    refuse_to_purge_twin(call, last);
    io = table.io;
  });
  try {
    io->remove(files);
  } catch (const Error& error) {
    // The table is gone, which is what the response must say.
    call.services.log.write(LogLevel::Warning, "purge incomplete",
                            {{"table", to_string(call.name)}, {"error", error.what()}});
  }
}

}  // namespace

Response create_table(const Call& call) {
  const Identifier name = named_in_body(call);
  const TableCommit commit = read_creation(call, name);
  if (is_staged(call)) {
    const auto staged = std::make_shared<const TableMetadata>(
        apply_commit(nullptr, commit, call.services.runtime.clock->now_ms()));
    check_new_locations<TableMetadata>(nullptr, *staged);
    call.services.guard.vet_staged_table(name, *staged);
    return new_table_response(call, name, {.metadata = staged});
  }
  LoadedTable table;
  try {
    table = call.services.committer.commit(commit);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Conflict) require_free(call, EntryKind::Table, name);
    throw;
  }
  return after_commit([&] { return new_table_response(call, name, table); });
}

Response register_table(const Call& call) {
  Services& services = call.services;
  const Identifier name = named_in_body(call);
  const bool overwrites = call.body->optional("overwrite", &Json::boolean).value_or(false);
  LoadedTable table{.metadata_location = read_metadata_location(call)};
  services.guard.vet_metadata_file(name, table.metadata_location);
  retry_on_conflict(call, [&] {
    const Pointer taken = services.catalog.find_pointer(name).value_or(Pointer());
    if (!overwrites || taken.metadata_location.empty() || taken.kind != EntryKind::Table) {
      require_free(call, EntryKind::Table, name);
    }
    table.metadata = read_table_metadata(*services.catalog.file_io(), table.metadata_location);
    services.guard.vet_registration(table.metadata_location, Occupant::of(name, *table.metadata));
    services.catalog.repoint({.name = name,
                              .from = overwrites ? taken.metadata_location : "",
                              .to = table.metadata_location});
  });
  return after_commit([&] { return new_table_response(call, name, table); });
}

Response load_new_table(const Call& call) {
  if (is_staged(call)) return create_table(call);  // That changes nothing.
  const Identifier name = named_in_body(call);
  return after_commit([&] { return new_table_response(call, name, require_table(call, name)); });
}

Response load_table(const Call& call) {
  const Snapshots snapshots = snapshots_wanted(call);
  const auto pin = call.query.find(rest::kPinParameter);
  const LoadedTable table =
      pin != call.query.end() ? load_pinned(call, pin->second) : require_table(call, call.name);
  const std::shared_ptr<TableResponse> response = call.services.responses.of(table, snapshots);
  const UnknownFields access = call.services.delegation.access_to(call, call.name, *table.metadata);
  // The credentials that came with the client's copy may have expired.
  const std::optional<std::string_view> known = call.request.header("if-none-match");
  if (known && access.empty() && has_tag(*known, response->etag())) {
    return {.status = 304, .headers = {{"ETag", response->etag()}}};
  }
  return response->to_response(call.request.accepts_gzip(), access);
}

Response update_table(const Call& call) {
  check_same_identifier(call);
  const LoadedTable table = call.services.committer.commit(read_commit(call.name, *call.body));
  return after_commit([&] { return bare_response(call, table); });
}

Response load_updated_table(const Call& call) {
  return after_commit([&] { return bare_response(call, require_table(call, call.name)); });
}

Response commit_transaction(const Call& call) {
  call.services.committer.commit_together((*call.body)["table-changes"].map([](const Json& change) {
    return read_commit(read_identifier(change["identifier"]), change);
  }));
  return no_content();
}

Response drop_table(const Call& call) {
  if (boolean_property(call.query, "purgeRequested", false)) {
    purge(call);
    return no_content();
  }
  // Without loading it, so that a table whose metadata is lost can be dropped.
  require_entry(call, EntryKind::Table, call.name);
  call.services.catalog.drop_table(call.name);
  call.services.guard.dropped(Object::of_table(call.name));
  return no_content();
}

Response unregister_table(const Call& call) {
  Response response;
  remove_loaded(call, [&](const LoadedTable& last) { response = bare_response(call, last); });
  return response;
}

}  // namespace bergy::server
