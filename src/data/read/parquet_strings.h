#pragma once

#include <cstdint>

#include <parquet/arrow/reader.h>

#include "data/arrow_status.h"

// Arrow's reader appends strings one by one to buffers that double, which is a quarter of the time
// of a scan. This one copies them in a tight loop, into a buffer of nearly the right size.
namespace bergy {

// Whether the leaf is a top-level column that Arrow would read as plain strings or binary.
bool is_flat_string(const parquet::arrow::FileReader& file, int leaf);

// The same one-column batches as Arrow gives for such a leaf. `file` must outlive them.
BatchReader read_flat_strings(parquet::arrow::FileReader& file, int row_group, int leaf,
                              int64_t batch_rows);

}  // namespace bergy
