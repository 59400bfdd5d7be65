#pragma once

#include <span>
#include <vector>

#include "data/write/batches.h"
#include "format/schema.h"

// Small operations on columns, of the types that `to_arrow` gives.
namespace bergy {

ArrayPtr long_column(std::vector<int64_t> values);
std::span<const int64_t> longs_of(const arrow::RecordBatch& batch, int column);

// Row `row` is to take the new value at `source`.
struct Replacement {
  uint32_t row = 0;
  uint32_t source = 0;
};

// `column` with some rows of the struct field at `path` replaced, or of the column itself for an
// empty path. A null struct that is given a field's value keeps null in its other fields.
ArrayPtr replace_values(const ArrayPtr& column, std::span<const int> path, const ArrayPtr& values,
                        std::span<const Replacement> replacements);

Batch without_rows(const Batch& batch, std::span<const uint32_t> rows);

// The column of longs with null for every value above `limit`.
ArrayPtr null_above(const ArrayPtr& column, int64_t limit);

}  // namespace bergy
