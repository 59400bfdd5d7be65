#pragma once

#include "table/rows/row_editor.h"

namespace bergy {

// The partitions of `files`, which are of the table's current spec.
RowScope partitions_of(const TableMetadata& table, std::span<const DataFile> files);

// Adds to `change` the removal of the rows of `snapshot` that belong in those partitions. Files of
// the same spec are dropped unread; files of other specs are searched for such rows.
void remove_partition_rows(const EditTarget& target, const SnapshotPtr& snapshot,
                           const RowScope& scope, SnapshotChange& change);

}  // namespace bergy
