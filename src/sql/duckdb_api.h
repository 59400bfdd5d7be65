#pragma once

#include <cstdint>

// The part of DuckDB's C API that Bergy calls, as of 1.5.1. The library is packaged without its
// header. Each handle is a pointer to an opaque struct, and a state of 0 means success.

struct ArrowArray;
struct ArrowSchema;

// NOLINTBEGIN(readability-identifier-naming): the names are DuckDB's.
extern "C" {

using idx_t = uint64_t;
using duckdb_state = int;
using duckdb_delete_callback = void (*)(void*);

using duckdb_arrow_options = struct DuckdbArrowOptions*;
using duckdb_bind_info = struct DuckdbBindInfo*;
using duckdb_config = struct DuckdbConfig*;
using duckdb_connection = struct DuckdbConnection*;
using duckdb_data_chunk = struct DuckdbDataChunk*;
using duckdb_database = struct DuckdbDatabase*;
using duckdb_error_data = struct DuckdbErrorData*;
using duckdb_function_info = struct DuckdbFunctionInfo*;
using duckdb_init_info = struct DuckdbInitInfo*;
using duckdb_logical_type = struct DuckdbLogicalType*;
using duckdb_prepared_statement = struct DuckdbPreparedStatement*;
using duckdb_scalar_function = struct DuckdbScalarFunction*;
using duckdb_table_function = struct DuckdbTableFunction*;
using duckdb_value = struct DuckdbValue*;
using duckdb_vector = struct DuckdbVector*;

// Types that the C API has no number for, VARIANT and GEOMETRY among them, are `Other`.
enum class duckdb_type : int {  // NOLINT(performance-enum-size)
  Other = 0,
  Boolean = 1,
  TinyInt = 2,
  SmallInt = 3,
  Integer = 4,
  BigInt = 5,
  UTinyInt = 6,
  USmallInt = 7,
  UInteger = 8,
  UBigInt = 9,
  Float = 10,
  Double = 11,
  Timestamp = 12,
  Date = 13,
  Time = 14,
  HugeInt = 16,
  Varchar = 17,
  Blob = 18,
  Decimal = 19,
  TimestampS = 20,
  TimestampMs = 21,
  TimestampNs = 22,
  Enum = 23,
  List = 24,
  Struct = 25,
  Map = 26,
  Uuid = 27,
  TimestampTz = 31,
  UHugeInt = 32,
  Array = 33,
  Null = 36,
};

enum class duckdb_result_type : int { Rows = 3 };  // NOLINT(performance-enum-size)

struct duckdb_result {
  idx_t unused_counts[3];
  void* unused_pointers[2];
  void* internal_data;
};

// A string or blob in a vector. `bytes` holds it whole, padded with zeros, if it fits; otherwise
// its first four bytes and then its address.
struct alignas(8) duckdb_string_t {
  uint32_t length;
  char bytes[12];
};

struct duckdb_list_entry {
  uint64_t offset;
  uint64_t length;
};

void duckdb_free(void* memory);
idx_t duckdb_vector_size();

duckdb_state duckdb_create_config(duckdb_config* config);
duckdb_state duckdb_set_config(duckdb_config config, const char* name, const char* value);
void duckdb_destroy_config(duckdb_config* config);
duckdb_state duckdb_open_ext(const char* path, duckdb_database* database, duckdb_config config,
                             char** error);
void duckdb_close(duckdb_database* database);
duckdb_state duckdb_connect(duckdb_database database, duckdb_connection* connection);
void duckdb_disconnect(duckdb_connection* connection);
void duckdb_interrupt(duckdb_connection connection);

struct duckdb_query_progress_type {
  double percentage;
  uint64_t rows_processed;
  uint64_t total_rows_to_process;
};
duckdb_query_progress_type duckdb_query_progress(duckdb_connection connection);

duckdb_state duckdb_query(duckdb_connection connection, const char* sql, duckdb_result* result);
duckdb_state duckdb_prepare(duckdb_connection connection, const char* sql,
                            duckdb_prepared_statement* statement);
const char* duckdb_prepare_error(duckdb_prepared_statement statement);
void duckdb_destroy_prepare(duckdb_prepared_statement* statement);
idx_t duckdb_prepared_statement_column_count(duckdb_prepared_statement statement);
const char* duckdb_prepared_statement_column_name(duckdb_prepared_statement statement, idx_t index);
duckdb_logical_type duckdb_prepared_statement_column_logical_type(
    duckdb_prepared_statement statement, idx_t index);
duckdb_state duckdb_execute_prepared_streaming(duckdb_prepared_statement statement,
                                               duckdb_result* result);

const char* duckdb_result_error(duckdb_result* result);
duckdb_result_type duckdb_result_return_type(duckdb_result result);
idx_t duckdb_column_count(duckdb_result* result);
const char* duckdb_column_name(duckdb_result* result, idx_t index);
duckdb_logical_type duckdb_column_logical_type(duckdb_result* result, idx_t index);
duckdb_data_chunk duckdb_fetch_chunk(duckdb_result result);
void duckdb_destroy_result(duckdb_result* result);

void duckdb_connection_get_arrow_options(duckdb_connection connection,
                                         duckdb_arrow_options* options);
void duckdb_destroy_arrow_options(duckdb_arrow_options* options);
duckdb_error_data duckdb_to_arrow_schema(duckdb_arrow_options options, duckdb_logical_type* types,
                                         const char** names, idx_t count, ArrowSchema* schema);
duckdb_error_data duckdb_data_chunk_to_arrow(duckdb_arrow_options options, duckdb_data_chunk chunk,
                                             ArrowArray* array);
const char* duckdb_error_data_message(duckdb_error_data error);
void duckdb_destroy_error_data(duckdb_error_data* error);

duckdb_logical_type duckdb_create_logical_type(duckdb_type id);
duckdb_logical_type duckdb_create_decimal_type(uint8_t width, uint8_t scale);
duckdb_logical_type duckdb_create_list_type(duckdb_logical_type element);
duckdb_logical_type duckdb_create_map_type(duckdb_logical_type key, duckdb_logical_type value);
duckdb_logical_type duckdb_create_struct_type(duckdb_logical_type* types, const char** names,
                                              idx_t count);
duckdb_type duckdb_get_type_id(duckdb_logical_type type);
char* duckdb_logical_type_get_alias(duckdb_logical_type type);
uint8_t duckdb_decimal_width(duckdb_logical_type type);
uint8_t duckdb_decimal_scale(duckdb_logical_type type);
duckdb_logical_type duckdb_list_type_child_type(duckdb_logical_type type);
duckdb_logical_type duckdb_array_type_child_type(duckdb_logical_type type);
duckdb_logical_type duckdb_map_type_key_type(duckdb_logical_type type);
duckdb_logical_type duckdb_map_type_value_type(duckdb_logical_type type);
idx_t duckdb_struct_type_child_count(duckdb_logical_type type);
char* duckdb_struct_type_child_name(duckdb_logical_type type, idx_t index);
duckdb_logical_type duckdb_struct_type_child_type(duckdb_logical_type type, idx_t index);
void duckdb_destroy_logical_type(duckdb_logical_type* type);

int64_t duckdb_get_int64(duckdb_value value);
void duckdb_destroy_value(duckdb_value* value);

idx_t duckdb_data_chunk_get_size(duckdb_data_chunk chunk);
void duckdb_data_chunk_set_size(duckdb_data_chunk chunk, idx_t size);
duckdb_vector duckdb_data_chunk_get_vector(duckdb_data_chunk chunk, idx_t index);
void duckdb_destroy_data_chunk(duckdb_data_chunk* chunk);
void* duckdb_vector_get_data(duckdb_vector vector);
uint64_t* duckdb_vector_get_validity(duckdb_vector vector);
void duckdb_vector_ensure_validity_writable(duckdb_vector vector);
bool duckdb_validity_row_is_valid(uint64_t* validity, idx_t row);
void duckdb_validity_set_row_invalid(uint64_t* validity, idx_t row);
void duckdb_vector_assign_string_element_len(duckdb_vector vector, idx_t row, const char* text,
                                             idx_t length);
duckdb_vector duckdb_struct_vector_get_child(duckdb_vector vector, idx_t index);
duckdb_vector duckdb_list_vector_get_child(duckdb_vector vector);
duckdb_state duckdb_list_vector_reserve(duckdb_vector vector, idx_t capacity);
duckdb_state duckdb_list_vector_set_size(duckdb_vector vector, idx_t size);

duckdb_table_function duckdb_create_table_function();
void duckdb_table_function_set_name(duckdb_table_function function, const char* name);
void duckdb_table_function_add_parameter(duckdb_table_function function, duckdb_logical_type type);
void duckdb_table_function_set_extra_info(duckdb_table_function function, void* data,
                                          duckdb_delete_callback destroy);
void duckdb_table_function_set_bind(duckdb_table_function function, void (*bind)(duckdb_bind_info));
void duckdb_table_function_set_init(duckdb_table_function function, void (*init)(duckdb_init_info));
void duckdb_table_function_set_local_init(duckdb_table_function function,
                                          void (*init)(duckdb_init_info));
void duckdb_table_function_set_function(duckdb_table_function function,
                                        void (*next)(duckdb_function_info, duckdb_data_chunk));
void duckdb_table_function_supports_projection_pushdown(duckdb_table_function function, bool yes);
duckdb_state duckdb_register_table_function(duckdb_connection connection,
                                            duckdb_table_function function);
void duckdb_destroy_table_function(duckdb_table_function* function);

void* duckdb_bind_get_extra_info(duckdb_bind_info info);
duckdb_value duckdb_bind_get_parameter(duckdb_bind_info info, idx_t index);
void duckdb_bind_add_result_column(duckdb_bind_info info, const char* name,
                                   duckdb_logical_type type);
void duckdb_bind_set_bind_data(duckdb_bind_info info, void* data, duckdb_delete_callback destroy);
void duckdb_bind_set_cardinality(duckdb_bind_info info, idx_t cardinality, bool is_exact);
void duckdb_bind_set_error(duckdb_bind_info info, const char* error);

void* duckdb_init_get_extra_info(duckdb_init_info info);
void* duckdb_init_get_bind_data(duckdb_init_info info);
idx_t duckdb_init_get_column_count(duckdb_init_info info);
idx_t duckdb_init_get_column_index(duckdb_init_info info, idx_t index);
void duckdb_init_set_init_data(duckdb_init_info info, void* data, duckdb_delete_callback destroy);
void duckdb_init_set_max_threads(duckdb_init_info info, idx_t threads);
void duckdb_init_set_error(duckdb_init_info info, const char* error);

void* duckdb_function_get_extra_info(duckdb_function_info info);
void* duckdb_function_get_init_data(duckdb_function_info info);
void* duckdb_function_get_local_init_data(duckdb_function_info info);
void duckdb_function_set_error(duckdb_function_info info, const char* error);

duckdb_scalar_function duckdb_create_scalar_function();
void duckdb_scalar_function_set_name(duckdb_scalar_function function, const char* name);
void duckdb_scalar_function_add_parameter(duckdb_scalar_function function,
                                          duckdb_logical_type type);
void duckdb_scalar_function_set_return_type(duckdb_scalar_function function,
                                            duckdb_logical_type type);
void duckdb_scalar_function_set_function(duckdb_scalar_function function,
                                         void (*run)(duckdb_function_info, duckdb_data_chunk,
                                                     duckdb_vector));
void duckdb_scalar_function_set_error(duckdb_function_info info, const char* error);
duckdb_state duckdb_register_scalar_function(duckdb_connection connection,
                                             duckdb_scalar_function function);
void duckdb_destroy_scalar_function(duckdb_scalar_function* function);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
