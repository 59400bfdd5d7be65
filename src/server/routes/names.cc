// The operations that treat tables and views alike.

#include "server/refusal.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

Object object_of(EntryKind kind, const Identifier& name) {
  return kind == EntryKind::View ? Object::of_view(name) : Object::of_table(name);
}

Response list_entries(const Call& call, EntryKind kind) {
  PointerCatalog& catalog = call.services.catalog;
  const Namespace& levels = call.name.levels;
  require_namespace(call, levels);
  std::vector<std::string> names;
  for (const Identifier& entry :
       kind == EntryKind::View ? catalog.list_views(levels) : catalog.list_tables(levels)) {
    if (call.may(Privilege::See, object_of(kind, entry))) names.push_back(entry.name);
  }
  return listing(call, "identifiers", std::move(names),
                 [&](JsonWriter& out, const std::string& name) {
                   out.object([&] {
                     out.member("namespace", levels);
                     out.member("name", name);
                   });
                 });
}

Response rename_entry(const Call& call, EntryKind kind) {
  PointerCatalog& catalog = call.services.catalog;
  const Identifier from = read_identifier((*call.body)["source"]);
  const Identifier to = read_identifier((*call.body)["destination"]);
  require_entry(call, kind, from);
  if (from == to) return no_content();
  require_namespace(call, to.levels);
  if (const std::optional<Pointer> taken = catalog.find_pointer(to)) {
    throw already_exists(format_text("Cannot rename {} to {}. {} already exists", plain_name(from),
                                     plain_name(to), title_of(taken->kind)));
  }
  kind == EntryKind::View ? catalog.rename_view(from, to) : catalog.rename_table(from, to);
  call.services.guard.renamed(object_of(kind, from), object_of(kind, to));
  return no_content();
}

}  // namespace

Response list_tables(const Call& call) { return list_entries(call, EntryKind::Table); }
Response list_views(const Call& call) { return list_entries(call, EntryKind::View); }

Response table_exists(const Call& call) {
  require_entry(call, EntryKind::Table, call.name);
  return no_content();
}

Response view_exists(const Call& call) {
  require_entry(call, EntryKind::View, call.name);
  return no_content();
}

Response rename_table(const Call& call) { return rename_entry(call, EntryKind::Table); }
Response rename_view(const Call& call) { return rename_entry(call, EntryKind::View); }

}  // namespace bergy::server
