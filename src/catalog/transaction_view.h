#pragma once

#include "catalog/catalog_backend.h"

namespace bergy {

// The tables that a transaction sees, which are all of one instant.
//
// Where the catalog cannot pin them, that instant is when the latest of them was first loaded:
// each load checks that the earlier ones are unchanged, and throws `Conflict` otherwise. There are
// then no `names`, and calls to `load` must take turns. The backend must outlive the result.
PinnedTables view_for_transaction(CatalogBackend& backend);

}  // namespace bergy
