#pragma once

#include <span>
#include <vector>

#include "data/arrow_status.h"
#include "manifest/deletion_vector.h"
#include "manifest/table_context.h"

namespace bergy {

// Both give durable files, or leave none. Version 1 has no delete files, and is refused.

// One entry for each data file that has positions, in the order given: a position delete file in
// version 2, a deletion vector from version 3. A vector replaces the file's earlier deletes, so the
// caller must have merged those in.
std::vector<DataFile> write_position_deletes(const TableContext& table,
                                             std::span<const FileDeletes> deletes);

// `keys` has the columns of `equality_ids` in the current schema, inside their structs, by name.
std::vector<DataFile> write_equality_deletes(const TableContext& table,
                                             const std::vector<int32_t>& equality_ids,
                                             const Batch& keys, int32_t spec_id,
                                             const Partition& partition);

}  // namespace bergy
