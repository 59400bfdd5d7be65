#pragma once

#include "table/write.h"

namespace bergy {

// Replaces the rows that match `where` by `rows`, in one snapshot.
WriteResult overwrite_rows(PendingTable& table, const BatchReader& rows, const Predicate& where,
                           const WriteOptions& options);

}  // namespace bergy
