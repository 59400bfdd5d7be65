#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "data/arrow_status.h"
#include "format/schema.h"

// What the metadata tables are built from.
namespace bergy::inspect {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;

Field required(std::string name, Type type);
Field required(std::string name, TypeKind kind);
Field optional(std::string name, Type type);
Field optional(std::string name, TypeKind kind);

inline Value cell(int64_t number) { return number; }
inline Value cell(int32_t number) { return int64_t{number}; }
inline Value cell(bool flag) { return flag; }
inline Value cell(const std::string& text) { return text; }
template <typename T>
Value cell(const std::optional<T>& value) {
  return value ? cell(*value) : Value();
}
// For a timestamp column.
Value time_cell(std::optional<int64_t> timestamp_ms);
// Null for a bound that is no value of `type`, such as text that was cut inside a character.
Value bound_cell(const Type& type, const std::optional<std::string>& bound);

// A stream of the rows that `next` gives, some at a time, until it gives nothing.
BatchReader stream_rows(std::vector<Field> columns,
                        std::move_only_function<std::optional<Rows>()> next);
// A stream of `part(0)` to `part(parts - 1)`.
BatchReader stream_rows(std::vector<Field> columns, size_t parts, std::function<Rows(size_t)> part);
BatchReader stream_rows(std::vector<Field> columns, Rows rows);

}  // namespace bergy::inspect
