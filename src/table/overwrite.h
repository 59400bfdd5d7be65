#pragma once

#include "table/row_options.h"
#include "table/write.h"

namespace bergy {

// Replaces the rows that match `where` by `rows`, in one snapshot.
WriteResult overwrite_rows(PendingTable& table, const BatchReader& rows, const Predicate& where,
                           const WriteOptions& options);

// Replaces the partitions that `rows` fall in, in one snapshot.
WriteResult overwrite_partitions(PendingTable& table, const BatchReader& rows,
                                 const PartitionOverwriteOptions& options);

// The same two for rows whose files are written already, and are in `addition`.
WriteResult overwrite_with(PendingTable& table, SnapshotChange addition, const Filter& filter);
WriteResult overwrite_partitions_with(PendingTable& table, SnapshotChange addition,
                                      bool rows_depend_on_table);

// `rows`, failing at one outside the filter: it would survive the next overwrite of that filter,
// and so be doubled by a rerun.
BatchReader require_matching(const BatchReader& rows, const Schema& schema, const Filter& filter);

}  // namespace bergy
