#pragma once

#include <cstdint>
#include <string_view>

#include <arrow/type_fwd.h>

#include "sql/duckdb_api.h"

namespace bergy::sql {

// Writes `count` rows of `array`, from `start`, into a vector of `logical_type(*array.type())`.
// Long strings are not copied: `array` must live until DuckDB asks for its next chunk.
//
// DuckDB's own import of Arrow arrays misreads slices of nested structs, and scans give slices.
void fill_vector(duckdb_vector vector, const arrow::Array& array, int64_t start, int64_t count);

void fill_with_nulls(duckdb_vector vector, int64_t count);

// A string or blob of a flat vector.
std::string_view string_at(duckdb_vector vector, idx_t row);

}  // namespace bergy::sql
