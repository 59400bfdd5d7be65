#include "table/inspect/rows.h"

#include "data/arrow_types.h"
#include "format/json_reader.h"
#include "format/value_codec.h"
#include "format/value_conversion.h"

namespace bergy::inspect {

Field required(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type), .required = true};
}
Field required(std::string name, TypeKind kind) { return required(std::move(name), Type{kind}); }
Field optional(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type)};
}
Field optional(std::string name, TypeKind kind) { return optional(std::move(name), Type{kind}); }

Value time_cell(std::optional<int64_t> timestamp_ms) {
  int64_t micros = 0;
  if (!timestamp_ms || __builtin_mul_overflow(*timestamp_ms, 1000, &micros)) return {};
  return micros;
}

Value bound_cell(const Type& type, const std::optional<std::string>& bound) {
  if (!bound || (type.kind == TypeKind::String && !is_utf8(*bound))) return {};
  const Value value = to_value(decode_value(type, *bound));
  return is_value_of(type, value) ? value : Value();
}

BatchReader stream_rows(std::vector<Field> columns,
                        std::move_only_function<std::optional<Rows>()> next) {
  int32_t last_id = 0;
  const Schema schema = assign_fresh_ids({.fields = std::move(columns)}, last_id);
  return make_reader(to_arrow(schema), [schema, next = std::move(next)]() mutable -> Batch {
    while (const std::optional<Rows> rows = next()) {
      if (!rows->empty()) return make_batch(schema, *rows);
    }
    return nullptr;
  });
}

BatchReader stream_rows(std::vector<Field> columns, size_t parts,
                        std::function<Rows(size_t)> part) {
  return stream_rows(std::move(columns),
                     [parts, part = std::move(part), next = size_t{0}]() mutable {
                       return next < parts ? std::optional(part(next++)) : std::nullopt;
                     });
}

BatchReader stream_rows(std::vector<Field> columns, Rows rows) {
  return stream_rows(std::move(columns), [rows = std::optional(std::move(rows))]() mutable {
    return std::exchange(rows, std::nullopt);
  });
}

}  // namespace bergy::inspect
