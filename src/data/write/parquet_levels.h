#pragma once

#include <cstdint>
#include <vector>

#include "data/write/batches.h"
#include "data/write/parquet_schema.h"

namespace bergy {

// One leaf of a batch, in the form that Parquet's column writers take. Arrow would make it too, but
// only on threads of its own.
struct ShreddedColumn {
  int64_t length = 0;
  // Each has `length` entries, or none where all would be zero.
  std::vector<int16_t> definitions;
  std::vector<int16_t> repetitions;
  // One slot, null or not, for each element of the innermost list or map; else for each row.
  ArrayPtr values;
  bool is_optional = false;
};

ShreddedColumn shred(const arrow::RecordBatch& batch, const ParquetLeaf& leaf);

}  // namespace bergy
