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

}  // namespace bergy
