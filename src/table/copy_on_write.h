#pragma once

#include "table/write.h"

namespace bergy {

// The columns that a rewrite carries over: the table's, and from version 3 the row lineage.
Schema rewrite_projection(const TableMetadata& table);

// Adds to `change` the removal of the rows of `snapshot` that match `filter`. A file that matches
// whole is dropped unread, one without a match stays, and the rest are written again without them.
void remove_matching_rows(const TableContext& table, WrittenFiles& written,
                          const SnapshotPtr& snapshot, const Filter& filter,
                          SnapshotChange& change);

}  // namespace bergy
