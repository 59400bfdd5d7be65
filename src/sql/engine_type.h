#pragma once

#include <memory>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "format/type.h"
#include "sql/duckdb_handle.h"

// Between DuckDB's types and Iceberg's. Values that DuckDB's nearest type would change travel in
// one that keeps them: timestamptz_ns as TIMESTAMP_NS in UTC, geometry and geography as WKB in a
// BLOB, and variant as the struct of its two encoded parts.
namespace bergy::sql {

struct EngineField;

struct EngineType {
  duckdb_type id = duckdb_type::Other;
  int32_t precision = 0;
  int32_t scale = 0;
  bool is_json = false;
  // A struct's fields, which may be unnamed; a list's element; a map's key and value.
  std::vector<EngineField> fields;

  bool is_list() const { return id == duckdb_type::List || id == duckdb_type::Array; }
  bool is_encoded_variant() const;
};

struct EngineField {
  std::string name;
  EngineType type;
};

EngineType read_type(duckdb_logical_type type);

// The type that a scan's column has in DuckDB.
LogicalType logical_type(const arrow::DataType& type);
// The same as SQL.
std::string engine_type_name(const Type& type);

// The narrowest Iceberg type that holds a column's values, without ids. Refuses the rest by name.
Field to_iceberg(const EngineField& field, int format_version);

}  // namespace bergy::sql
