#pragma once

#include <cstdint>
#include <vector>

#include "data/read/conversion.h"
#include "data/read/stored_field.h"

namespace orc {
class Type;
struct ColumnVectorBatch;
}  // namespace orc

namespace bergy {

// The fields of an ORC struct, with their `iceberg.id` under `kFieldIdKey`. Adds the ORC column of
// each leaf to `leaf_columns`.
arrow::FieldVector describe_orc_fields(const orc::Type& type, std::vector<uint64_t>& leaf_columns);

// The selected fields of the struct `stored`, copied out of a batch that holds just those.
// Timestamps come in the unit that they are wanted in, which Arrow's own adapter cannot do.
arrow::ArrayDataVector copy_orc_fields(const StoredField& stored,
                                       const orc::ColumnVectorBatch& batch, int64_t length);

}  // namespace bergy
