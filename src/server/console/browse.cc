// Who is calling, and the names that they may see.

#include <algorithm>

#include "base/version.h"
#include "server/access/sign_in.h"
#include "server/console/console.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"
#include "server/routes/lookup.h"

namespace bergy::server::console {
namespace {

std::vector<Object> visible_in(const Call& call, const Namespace& levels) {
  PointerCatalog& catalog = call.services.catalog;
  std::vector<Object> objects;
  for (const Namespace& child : catalog.list_namespaces(levels)) {
    objects.push_back(Object::of_namespace(child));
  }
  if (!levels.empty()) {
    for (const Identifier& name : catalog.list_tables(levels))
      objects.push_back(Object::of_table(name));
    for (const Identifier& name : catalog.list_views(levels))
      objects.push_back(Object::of_view(name));
  }
  std::erase_if(objects, [&](const Object& object) { return !call.may(Privilege::See, object); });
  return objects;
}

std::vector<std::string> parts_of(const Object& object) {
  std::vector<std::string> parts = object.name.levels;
  if (object.is_entry()) parts.push_back(object.name.name);
  return parts;
}

void write_entry(JsonWriter& out, const Object& object) {
  const std::vector<std::string> parts = parts_of(object);
  out.member("kind", to_string(object.kind));
  out.member("namespace", Namespace(parts.begin(), parts.end() - 1));
  out.member("name", parts.back());
}

// Lower is better; nothing unless the dotted name holds every word.
std::optional<int> rank_of(const Object& object, std::span<const std::string> words) {
  const std::vector<std::string> parts = parts_of(object);
  const std::string dotted = to_lower(join(parts, "."));
  if (!std::ranges::all_of(words, [&](const auto& word) { return dotted.contains(word); })) {
    return std::nullopt;
  }
  const std::string own = to_lower(parts.back());
  const std::string& last = words.back();
  if (own == last || dotted == last) return 0;
  if (own.starts_with(last)) return 1;
  return own.contains(last) ? 2 : 3;
}

void for_each_visible(const Call& call, const Namespace& levels,
                      const std::function<void(const Object&)>& visit) {
  std::vector<Object> objects;
  try {
    objects = visible_in(call, levels);
  } catch (const Error& error) {
    // It was dropped meanwhile.
    if (error.kind() != ErrorKind::NotFound) throw;
  }
  for (const Object& object : objects) {
    visit(object);
    if (!object.is_entry()) for_each_visible(call, object.name.levels, visit);
  }
}

}  // namespace

Response describe_server(Console& console, const Call& call) {
  return object_response([&](JsonWriter& out) {
    out.member("version", version());
    out.member("signInRequired", call.services.sign_in.is_required());
    out.member("takesOidcTokens", console.options.oidc != OidcOptions());
  });
}

Response describe_session(Console& console, const Call& call) {
  const ServerOptions& options = console.options;
  return object_response([&](JsonWriter& out) {
    write_text_or_null(out, "principal", call.caller.name);
    out.member("isAdministrator", call.may(Privilege::Manage, Object()));
    write_nullable(out, "maintainEveryMs",
                   options.maintain ? std::optional(options.maintain_every.count()) : std::nullopt);
  });
}

Response browse(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const Namespace levels = browsed_namespace(call);
  require_namespace(call, levels);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, visible_in(call, levels), std::bind_front(write_entry, std::ref(out)));
    write_properties(
        out, "properties",
        levels.empty() ? Properties() : call.services.catalog.namespace_properties(levels));
  });
}

Response search(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  std::vector<std::string> words = split(to_lower(text_property(call.query, "q")), ' ');
  std::erase(words, "");
  using Match = std::pair<int, Object>;
  std::vector<Match> matches;
  if (!words.empty()) {
    for_each_visible(call, {}, [&](const Object& object) {
      if (const std::optional<int> rank = rank_of(object, words))
        matches.emplace_back(*rank, object);
    });
  }
  std::ranges::stable_sort(matches, {}, &Match::first);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, matches, [&](const Match& match) { write_entry(out, match.second); });
  });
}

}  // namespace bergy::server::console
