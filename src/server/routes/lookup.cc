#include "server/routes/lookup.h"

#include "io/location.h"
#include "server/committer.h"
#include "server/refusal.h"

namespace bergy::server {

void require_namespace(const Call& call, const Namespace& name) {
  if (!call.services.catalog.namespace_exists(name)) throw no_such_namespace(name);
}

Pointer require_entry(const Call& call, EntryKind kind, const Identifier& name) {
  std::optional<Pointer> pointer = call.services.catalog.find_pointer(name);
  if (!pointer || pointer->kind != kind) throw no_such(kind, name);
  return *std::move(pointer);
}

void require_free(const Call& call, EntryKind kind, const Identifier& name) {
  if (const std::optional<Pointer> taken = call.services.catalog.find_pointer(name)) {
    throw already_exists(format_text("{} {}already exists: {}", title_of(taken->kind),
                                     taken->kind == kind ? "" : "with same name ",
                                     plain_name(name)));
  }
  require_namespace(call, name.levels);
  call.services.catalog.check_creatable(name, kind);
}

LoadedTable require_table(const Call& call, const Identifier& name) {
  for (std::string missing;;) {
    std::optional<LoadedTable> table;
    try {
      table = call.services.catalog.load_table(name);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
      throw missing_file(require_entry(call, EntryKind::Table, name).metadata_location);
    }
    if (!table) throw no_such(EntryKind::Table, name);
    // The metadata may come from a cache. Where it is cheap, look that its file is still there; a
    // later commit may just have deleted it.
    const std::string& file = table->metadata_location;
    if (file == missing) throw missing_file(file);
    if (!local_path(file) || table->io->exists(file)) return *std::move(table);
    missing = file;
  }
}

TableContext context_of(const Call& call, const LoadedTable& table) {
  return {table.metadata, call.services.guard.confine(table.io, call.name, *table.metadata),
          call.services.runtime};
}

void retry_on_conflict(const Call& call, const std::function<void()>& swap) {
  until_swapped(call.services.runtime, [&] {
    try {
      swap();
      return true;
    } catch (const Refusal&) {
      throw;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Conflict) throw;
      return false;
    }
  });
}

}  // namespace bergy::server
