#include "catalog/rest/rest_catalog.h"

#include <algorithm>

#include "catalog/rest/endpoints.h"
#include "catalog/rest/extensions.h"
#include "catalog/rest/remote_table.h"
#include "catalog/rest/request_bodies.h"
#include "format/embedded_json.h"
#include "format/table_definition.h"

namespace bergy {
namespace {

namespace endpoint = rest::endpoint;
using rest::Call;

Call change(std::string_view endpoint, const Identifier& subject, std::string body = "") {
  return {endpoint, subject, std::move(body), Call::Effect::Change};
}

Identifier within(const Namespace& name) { return {name, ""}; }

Identifier read_identifier(const Json& json) {
  return {json["namespace"].map(&Json::text), json["name"].text()};
}

// A name that moves while pages are fetched can come twice.
template <typename Name>
std::vector<Name> sorted_once(std::vector<Name> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

ViewMetadataPtr read_view_reply(const Call& call, const HttpResponse& response) {
  ViewMetadataPtr view;
  rest::read_reply(call, response, [&](JsonStream& stream) {
    view = std::make_shared<const ViewMetadata>(read_view(stream.parse()["metadata"]));
  });
  return view;
}

// For an operation whose 409 can mean only one thing, whatever type the server gives it.
HttpResponse send_where_conflict_is(ErrorKind kind, const rest::Channel& channel,
                                    const Call& call) {
  try {
    return channel.send(call);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Conflict && error.kind() != ErrorKind::AlreadyExists) throw;
    throw Error(kind, error.message(), error.context());
  }
}

HttpResponse take_name(const rest::Channel& channel, const Call& call) {
  return send_where_conflict_is(ErrorKind::AlreadyExists, channel, call);
}

}  // namespace

RestCatalog::RestCatalog(const BackendOptions& options)
    : channel_(std::make_shared<rest::Channel>(options.properties, options.runtime)),
      given_io_(options.io) {
  const bool has_transactions =
      channel_->offers(endpoint::kCommitTransaction) &&
      boolean_property(channel_->properties(), "rest.transactions-enabled", true);
  const bool pins = channel_->has_extension(rest::kPinsProperty);
  const bool checks_reads = channel_->has_extension(rest::kCheckedReadsProperty);
  abilities_ = {.pins_tables = pins,
                .changes_several_tables = has_transactions,
                .checks_reads = has_transactions && checks_reads,
                .places_tables = true,
                // Only our server has either, and it always knows the mark.
                .rebases_appends = pins || checks_reads};
}

void RestCatalog::create_namespace(const Namespace& name, const Properties& properties) {
  if (channel_->joined(name).empty()) fail(ErrorKind::InvalidArgument, "a namespace needs a name");
  take_name(*channel_, change(endpoint::kCreateNamespace, {}, rest::body_of([&](JsonWriter& out) {
                                out.member("namespace", name);
                                out.member("properties", properties);
                              })));
}

void RestCatalog::drop_namespace(const Namespace& name) {
  send_where_conflict_is(ErrorKind::NotEmpty, *channel_,
                         change(endpoint::kDropNamespace, within(name)));
}

bool RestCatalog::namespace_exists(const Namespace& name) {
  const bool has_head = channel_->offers(endpoint::kNamespaceExists);
  return name.empty() ||
         channel_->find(
             {has_head ? endpoint::kNamespaceExists : endpoint::kLoadNamespace, within(name)});
}

std::vector<Namespace> RestCatalog::list_namespaces(const Namespace& parent) {
  Call call{.endpoint = endpoint::kListNamespaces};
  if (!parent.empty()) call.query = {{"parent", channel_->joined(parent)}};
  std::vector<Namespace> names;
  channel_->list(call, "namespaces", [&](const Json& json) {
    // A server without nested namespaces ignores the parent.
    Namespace name = json.map(&Json::text);
    if (name.size() > parent.size()) names.push_back(std::move(name));
  });
  return sorted_once(std::move(names));
}

Properties RestCatalog::namespace_properties(const Namespace& name) {
  Properties properties;
  if (name.empty()) return properties;
  const Call call{endpoint::kLoadNamespace, within(name)};
  rest::read_reply(call, channel_->send(call), [&](JsonStream& stream) {
    properties = stream.parse().optional_properties("properties");
  });
  return properties;
}

void RestCatalog::update_namespace_properties(const Namespace& name, const Properties& set,
                                              const std::vector<std::string>& remove) {
  channel_->send(
      change(endpoint::kUpdateNamespace, within(name), rest::body_of([&](JsonWriter& out) {
               out.member("removals", sorted_once(remove));
               out.member("updates", set);
             })));
}

std::vector<Identifier> RestCatalog::list(std::string_view endpoint, const Namespace& name) const {
  std::vector<Identifier> names;
  if (name.empty()) return names;
  channel_->list({endpoint, within(name)}, "identifiers",
                 [&](const Json& json) { names.push_back(read_identifier(json)); });
  return sorted_once(std::move(names));
}

std::vector<Identifier> RestCatalog::list_tables(const Namespace& name) {
  return list(endpoint::kListTables, name);
}

std::optional<RestCatalog::Known> RestCatalog::recall(const Identifier& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(newest_first_, name, &Known::name);
  if (found == newest_first_.end()) return std::nullopt;
  newest_first_.splice(newest_first_.begin(), newest_first_, found);
  return *found;
}

void RestCatalog::forget(const Identifier& name) {
  const std::scoped_lock lock(mutex_);
  newest_first_.remove_if([&](const Known& known) { return known.name == name; });
}

LoadedTable RestCatalog::loaded(const rest::TableReply& reply,
                                std::shared_ptr<rest::TableAccess> access) const {
  std::shared_ptr<FileIO> io = given_io_ ? given_io_ : access->make_io();
  return {reply.metadata, reply.metadata_location, std::move(io),
          std::make_shared<rest::RemoteTable>(std::move(access), reply.metadata)};
}

LoadedTable RestCatalog::remember(const Call& call, const HttpResponse& response) {
  const Identifier& name = call.subject;
  rest::TableReply reply = rest::read_table_reply(call, response);
  Known known{.name = name, .etag = response.headers.find("ETag").value_or("")};
  // A commit's reply has no grant. The last one holds unless the table is another, or elsewhere.
  std::optional<rest::Grant> grant;
  if (call.endpoint != endpoint::kUpdateTable) {
    grant = std::move(reply.grant);
  } else if (const std::optional<Known> before = recall(name)) {
    const TableMetadata& was = *before->table.metadata;
    if (was.uuid == reply.metadata->uuid && was.location == reply.metadata->location) {
      known.access = before->access;
    }
  }
  if (!known.access) {
    known.access = std::make_shared<rest::TableAccess>(
        channel_, name, Call{endpoint::kLoadTable, name}, std::move(grant));
  }
  known.table = loaded(reply, known.access);

  constexpr size_t kMostTables = 64;
  const std::scoped_lock lock(mutex_);
  newest_first_.remove_if([&](const Known& other) { return other.name == name; });
  newest_first_.push_front(std::move(known));
  if (newest_first_.size() > kMostTables) newest_first_.pop_back();
  return newest_first_.front().table;
}

LoadedTable RestCatalog::detached(const Call& call) const {
  rest::TableReply reply = rest::read_table_reply(call, channel_->send(call));
  return loaded(reply, std::make_shared<rest::TableAccess>(channel_, call.subject, call,
                                                           std::move(reply.grant)));
}

std::optional<LoadedTable> RestCatalog::load_table(const Identifier& table) {
  if (table.levels.empty()) return std::nullopt;
  Call call{endpoint::kLoadTable, table};
  const std::optional<Known> known = recall(table);
  if (known && !known->etag.empty()) call.headers.set("If-None-Match", known->etag);
  const std::optional<HttpResponse> response = channel_->find(call);
  if (!response) return std::nullopt;
  // Its credentials may be old by now, but they renew themselves.
  if (known && response->status == 304) return known->table;
  return remember(call, *response);
}

PinnedTables RestCatalog::pin_tables() {
  if (!abilities_.pins_tables) {
    fail(ErrorKind::Unsupported, "this catalog cannot give its tables as of one instant");
  }
  const std::string pins_endpoint = format_text("GET /v1/{{prefix}}/{}", rest::kPinsPath);
  const Call call{.endpoint = pins_endpoint, .unlisted = true};
  std::map<Identifier, std::string> pins;
  rest::read_reply(call, channel_->send(call), [&](JsonStream& stream) {
    const Json json = stream.parse();
    for (const Json& table : json["tables"].items())
      pins[read_identifier(table)] = table["pin"].text();
  });
  PinnedTables pinned;
  for (const auto& [name, pin] : pins) {
    pinned.names.push_back(name);
    pinned.versions.push_back(pin);
  }
  pinned.load = [this,
                 pins = std::move(pins)](const Identifier& name) -> std::optional<LoadedTable> {
    const auto pin = pins.find(name);
    if (pin == pins.end()) return std::nullopt;
    return load_table_version(name, pin->second);
  };
  return pinned;
}

LoadedTable RestCatalog::load_table_version(const Identifier& table, const std::string& version) {
  // Another server would ignore the pin, and give the latest version.
  if (!abilities_.pins_tables) return CatalogBackend::load_table_version(table, version);
  return detached({.endpoint = endpoint::kLoadTable,
                   .subject = table,
                   .query = {{std::string(rest::kPinParameter), version}}});
}

LoadedTable RestCatalog::register_table(const Identifier& table,
                                        const std::string& metadata_location) {
  const Call call =
      change(endpoint::kRegisterTable, table, rest::register_body(table, metadata_location));
  return remember(call, take_name(*channel_, call));
}

void RestCatalog::rename_table(const Identifier& from, const Identifier& to) {
  channel_->joined(to.levels);
  take_name(*channel_, change(endpoint::kRenameTable, from, rest::rename_body(from, to)));
  forget(from);
}

void RestCatalog::drop(const Identifier& table, bool purge) {
  Call call = change(endpoint::kDropTable, table);
  // Always said: some servers purge when it is left out.
  call.query = {{"purgeRequested", purge ? "true" : "false"}};
  channel_->send(call);
  forget(table);
}

void RestCatalog::drop_table(const Identifier& table) { drop(table, false); }

bool RestCatalog::purge_table(const Identifier& table) {
  drop(table, true);
  return true;
}

LoadedTable RestCatalog::unregister_table(const Identifier& table) {
  const Call call = change(endpoint::kUnregisterTable, table);
  const rest::TableReply reply = rest::read_table_reply(call, channel_->send(call));
  forget(table);
  return {reply.metadata, reply.metadata_location, file_io()};
}

LoadedTable RestCatalog::create_table(const Identifier& table, const TableMetadata& draft,
                                      bool staged) {
  Call call = change(endpoint::kCreateTable, table, rest::create_table_body(table, draft, staged));
  if (!staged) return remember(call, take_name(*channel_, call));

  call.effect = Call::Effect::None;
  rest::TableReply reply = rest::read_table_reply(call, take_name(*channel_, call));
  // Until it is committed, fresh credentials come from staging it again in the same place.
  call.body = rest::create_table_body(table, *reply.metadata, true);
  return loaded(reply,
                std::make_shared<rest::TableAccess>(channel_, table, call, std::move(reply.grant)));
}

// The protocol tells where a table would go only by staging one.
std::string RestCatalog::default_location(const Identifier& name, const std::string& uuid) {
  const TableDefinition any{.schema = {.fields = {{.id = 1, .name = "a", .type = {TypeKind::Int}}}},
                            .location = "to be chosen"};
  TableMetadata draft = apply_updates(nullptr, updates_to_create(any, uuid), 0);
  draft.location.clear();
  return create_table(name, draft, true).metadata->location;
}

std::shared_ptr<FileIO> RestCatalog::file_io() {
  if (given_io_) return given_io_;
  return make_file_io_with({.properties = channel_->properties(), .runtime = channel_->runtime()});
}

std::vector<Identifier> RestCatalog::list_views(const Namespace& name) {
  if (!channel_->offers(endpoint::kListViews)) return {};
  return list(endpoint::kListViews, name);
}

ViewMetadataPtr RestCatalog::load_view(const Identifier& view) {
  if (view.levels.empty() || !channel_->offers(endpoint::kLoadView)) return nullptr;
  const Call call{endpoint::kLoadView, view};
  const std::optional<HttpResponse> response = channel_->find(call);
  return response ? read_view_reply(call, *response) : nullptr;
}

std::string RestCatalog::view_location(const Identifier& view) {
  if (view.levels.empty() || !channel_->offers(endpoint::kLoadView)) return "";
  const std::optional<HttpResponse> response = channel_->find({endpoint::kLoadView, view});
  if (!response) return "";
  return read_json(response->body,
                   [](const Json& json) { return json["metadata-location"].text(); });
}

ViewMetadataPtr RestCatalog::define_view(const Identifier& view, const ViewDefinition& definition,
                                         bool replace) {
  const ViewMetadataPtr base = replace ? load_view(view) : nullptr;
  const ViewMetadata next = bergy::define_view(base ? *base : ViewMetadata(), definition,
                                               channel_->runtime().clock->now_ms());
  if (!base) {
    const Call call = change(endpoint::kCreateView, view, rest::create_view_body(view, next));
    return read_view_reply(call, take_name(*channel_, call));
  }
  const Call call =
      change(endpoint::kUpdateView, view, rest::replace_view_body(view, *base, next, definition));
  return read_view_reply(call, channel_->send(call));
}

ViewMetadataPtr RestCatalog::register_view(const Identifier& view,
                                           const std::string& metadata_location) {
  const Call call =
      change(endpoint::kRegisterView, view, rest::register_body(view, metadata_location));
  return read_view_reply(call, take_name(*channel_, call));
}

void RestCatalog::rename_view(const Identifier& from, const Identifier& to) {
  channel_->joined(to.levels);
  take_name(*channel_, change(endpoint::kRenameView, from, rest::rename_body(from, to)));
}

void RestCatalog::drop_view(const Identifier& view) {
  channel_->send(change(endpoint::kDropView, view));
}

}  // namespace bergy
