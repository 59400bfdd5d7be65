#pragma once

#include <string>

#include "sql/engine_type.h"

// DuckDB's assignment casts, except where they would lose something without a word: a struct's
// unknown fields, nanoseconds, and the types that DuckDB lacks.
namespace bergy::sql {

// Whether a CAST to `engine_type_name(to)` does, whatever the value's type.
bool is_plain_cast(const Type& to);
bool is_plain_cast(const EngineType& from, const Type& to);

// SQL for `value`, which may be repeated, as a value for `column`.
std::string cast_sql(const std::string& value, const EngineType& from, const Field& column);

// SQL for exactly this value.
std::string literal_sql(const Type& type, const Value& value);

}  // namespace bergy::sql
