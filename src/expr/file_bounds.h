#pragma once

#include <cstdint>

#include "expr/bounds.h"

namespace bergy {

// What a column's metrics say of all `record_count` rows of their file, counted by them or not.
Bounds file_bounds(const Type& type, const MetricsView& metrics, int64_t record_count);
// Borrows the bytes of `file`.
Bounds file_bounds(const Type& type, const DataFile& file, int32_t field_id);

}  // namespace bergy
