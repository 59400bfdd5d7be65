#pragma once

#include <functional>

#include "manifest/table_context.h"
#include "server/call.h"

// Finding names in the catalog. Each throws what the protocol has for the case.
namespace bergy::server {

void require_namespace(const Call& call, const Namespace& name);
// Reads no metadata file.
Pointer require_entry(const Call& call, EntryKind kind, const Identifier& name);
// For a new entry of `kind`.
void require_free(const Call& call, EntryKind kind, const Identifier& name);
LoadedTable require_table(const Call& call, const Identifier& name);

// The table with the storage that the guard lets it reach.
TableContext context_of(const Call& call, const LoadedTable& table);

// Runs `swap` until no rival comes first.
void retry_on_conflict(const Call& call, const std::function<void()>& swap);

}  // namespace bergy::server
