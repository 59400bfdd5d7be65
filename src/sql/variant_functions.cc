#include "sql/variant_functions.h"

#include <arrow/type.h>

#include "base/error.h"
#include "data/arrow_types.h"
#include "format/variant.h"
#include "sql/engine_type.h"
#include "sql/vector_fill.h"

namespace bergy::sql {
namespace {

bool is_valid(duckdb_vector vector, idx_t row) {
  return duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row);
}

void set_null(duckdb_vector vector, idx_t row) {
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
}

void set_bytes(duckdb_vector vector, idx_t row, std::string_view bytes) {
  duckdb_vector_assign_string_element_len(vector, row, bytes.data(), bytes.size());
}

void write_json(duckdb_vector variants, duckdb_vector texts, idx_t row) {
  duckdb_vector metadata = duckdb_struct_vector_get_child(variants, 0);
  duckdb_vector values = duckdb_struct_vector_get_child(variants, 1);
  if (is_valid(variants, row) && is_valid(metadata, row) && is_valid(values, row)) {
    set_bytes(texts, row, variant_to_json(string_at(metadata, row), string_at(values, row)));
  } else {
    set_null(texts, row);
  }
}

// DuckDB's own reading of JSON rounds long numbers to doubles.
void read_json(duckdb_vector texts, duckdb_vector variants, idx_t row) {
  duckdb_vector metadata = duckdb_struct_vector_get_child(variants, 0);
  duckdb_vector values = duckdb_struct_vector_get_child(variants, 1);
  if (is_valid(texts, row)) {
    const Variant variant = variant_from_json(string_at(texts, row));
    set_bytes(metadata, row, variant.metadata);
    set_bytes(values, row, variant.value);
  } else {
    for (duckdb_vector vector : {variants, metadata, values}) set_null(vector, row);
  }
}

template <void (*Convert)(duckdb_vector, duckdb_vector, idx_t)>
void convert_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(input); ++row) {
      Convert(duckdb_data_chunk_get_vector(input, 0), output, row);
    }
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

void install(duckdb_connection connection, const char* name, const arrow::DataType& parameter,
             const arrow::DataType& result,
             void (*run)(duckdb_function_info, duckdb_data_chunk, duckdb_vector)) {
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> owned(
      duckdb_create_scalar_function());
  duckdb_scalar_function function = owned.get();
  duckdb_scalar_function_set_name(function, name);
  duckdb_scalar_function_add_parameter(function, logical_type(parameter).get());
  duckdb_scalar_function_set_return_type(function, logical_type(result).get());
  duckdb_scalar_function_set_function(function, run);
  if (duckdb_register_scalar_function(connection, function) != 0) {
    fail(ErrorKind::Internal, "DuckDB refused the function {}", name);
  }
}

}  // namespace

void install_variant_functions(duckdb_connection connection) {
  const auto variant = to_arrow(Type{.kind = TypeKind::Variant});
  install(connection, "variant_to_json", *variant, *arrow::utf8(), convert_rows<write_json>);
  install(connection, "parse_json", *arrow::utf8(), *variant, convert_rows<read_json>);
}

}  // namespace bergy::sql
