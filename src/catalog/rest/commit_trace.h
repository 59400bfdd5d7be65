#pragma once

#include "catalog/catalog_backend.h"

namespace bergy::rest {

// Whether the table has a snapshot that the commit adds.
bool has_snapshot_of(const TableMetadata& table, const TableCommit& commit);

// Whether the table looks as it could if a copy of the commit had been made just as it was sent: it
// shows one of the changes, or an expiry may have taken the commit's snapshots.
bool may_hold(const TableMetadata& table, const TableCommit& commit);

}  // namespace bergy::rest
