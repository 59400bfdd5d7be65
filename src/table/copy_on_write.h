#pragma once

#include "table/write.h"

namespace bergy {

// The columns that a rewrite carries over: the table's, and from version 3 the row lineage.
Schema rewrite_projection(const TableMetadata& table);

}  // namespace bergy
