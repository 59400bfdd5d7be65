#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <arrow/type_fwd.h>

#include "format/schema.h"

namespace bergy {

inline constexpr const char* kFieldIdKey = "PARQUET:field_id";

// Each Iceberg type has one Arrow type, which every scan gives and every writer is handed:
//
//   unknown                 null              string               utf8
//   int, long               int32, int64      binary, fixed        binary, fixed_size_binary
//   decimal                 decimal128        uuid                 arrow.uuid
//   date, time              date32, time64    geometry, geography  geoarrow.wkb over binary
//   timestamps              us or ns; "UTC" for those with a zone
//   variant                 arrow.parquet.variant over struct<metadata: binary, value: binary>
//   struct, list, map       struct, list, map
//
// Fields carry their id as `PARQUET:field_id`.
std::shared_ptr<arrow::DataType> to_arrow(const Type& type);
std::shared_ptr<arrow::Field> to_arrow(const Field& field);
std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);

// The narrowest Iceberg types that hold every value of the Arrow ones, with fresh ids. Nanosecond
// timestamps become microsecond ones before version 3. Refuses the rest, naming the column.
Schema from_arrow(const arrow::Schema& schema, int format_version);

// What lies under an extension type; any other type itself.
const std::shared_ptr<arrow::DataType>& storage_of(const std::shared_ptr<arrow::DataType>& type);

// Between values and arrays of `to_arrow(type)`. A variant is its two strings, metadata and value.
std::shared_ptr<arrow::Array> make_array(const Type& type, std::span<const Value> values);
std::shared_ptr<arrow::Array> make_constant_array(const Type& type, const Value& value,
                                                  int64_t length);
Value value_at(const Type& type, const arrow::Array& array, int64_t row);
// For a primitive type, borrowing from `array`.
ValueView view_at(const Type& type, const arrow::Array& array, int64_t row);

// Each row holds a value for each of the schema's fields.
std::shared_ptr<arrow::RecordBatch> make_batch(const Schema& schema,
                                               std::span<const std::vector<Value>> rows);

// The field at the end of `ancestry` (see `Schema::ancestry`; structs only) in a batch of `schema`,
// null wherever an ancestor is.
std::shared_ptr<arrow::Array> find_column(const Schema& schema, const arrow::RecordBatch& batch,
                                          std::span<const Field* const> ancestry);

// Registers Arrow's compute kernels and our extension types, once.
void initialise_arrow();

}  // namespace bergy
