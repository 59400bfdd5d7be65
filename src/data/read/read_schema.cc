#include "data/read/read_schema.h"

#include <ranges>

#include "data/arrow_types.h"

namespace bergy {
namespace {

Field as_optional(Field field) {
  field.required = false;
  if (field.type.kind == TypeKind::Struct) {
    for (Field& child : field.type.fields) child = as_optional(std::move(child));
  }
  return field;
}

}  // namespace

ReadSchemaPtr make_read_schema(Schema schema) {
  auto arrow_schema = to_arrow(schema);
  return std::make_shared<const ReadSchema>(std::move(schema), std::move(arrow_schema));
}

std::optional<Field> find_table_column(const TableMetadata& table, int32_t field_id,
                                       const Type* type) {
  const auto from = [&](const Schema& schema) -> std::optional<Field> {
    const Field* field = schema.find(field_id);
    if (field == nullptr || (type != nullptr && field->type != *type)) return std::nullopt;
    return as_optional(schema.select(std::span(&field_id, 1)).fields.at(0));
  };
  if (std::optional<Field> column = from(table.schema())) return column;
  for (const Schema& schema : table.schemas | std::views::reverse) {
    if (std::optional<Field> column = from(schema)) return column;
  }
  return type == nullptr ? std::nullopt : find_table_column(table, field_id, nullptr);
}

}  // namespace bergy
