#include "table/rows/row_keys.h"

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/write/batches.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

void check_key_column(const Schema& schema, int32_t id) {
  const std::vector<const Field*> ancestry = schema.ancestry(id);
  const Type& type = ancestry.back()->type;
  const bool is_repeated = std::ranges::any_of(ancestry, [](const Field* field) {
    return field->type.kind == TypeKind::List || field->type.kind == TypeKind::Map;
  });
  const bool is_exact =
      type.kind != TypeKind::Unknown && type.kind < TypeKind::Variant && !type.is_floating();
  if (is_exact && !is_repeated) return;
  throw Error(
      ErrorKind::InvalidArgument,
      format_text("column '{}' of type {} cannot be part of a key", schema.name_of(id),
                  to_string(type)),
      {.hint = "Use whole numbers, decimals, times, text or bytes, outside lists and maps."});
}

// The children of `rows` that `fields` name, at every depth.
std::shared_ptr<arrow::StructArray> keep_named(const arrow::StructArray& rows,
                                               const std::vector<Field>& fields) {
  arrow::ArrayVector columns;
  arrow::FieldVector names;
  for (const Field& field : fields) {
    int index = rows.struct_type()->GetFieldIndex(field.name);
    for (int i = 0; index < 0 && i < rows.num_fields(); ++i) {
      if (equals_ignoring_case(rows.type()->field(i)->name(), field.name)) index = i;
    }
    if (index < 0)
      fail(ErrorKind::InvalidArgument, "the rows lack the key column '{}'", field.name);
    ArrayPtr column = child_of(rows, index);
    if (field.type.is_nested() && column->type_id() == arrow::Type::STRUCT) {
      column = keep_named(static_cast<const arrow::StructArray&>(*column), field.type.fields);
    }
    names.push_back(arrow::field(field.name, column->type()));
    columns.push_back(std::move(column));
  }
  return std::make_shared<arrow::StructArray>(arrow::struct_(names), rows.length(), columns);
}

}  // namespace

RowKey::RowKey(const Schema& table, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const int32_t id = table.field(table.resolve(name)).id;
    if (!std::ranges::contains(ids_, id)) ids_.push_back(id);
  }
  if (names.empty()) ids_ = table.identifier_field_ids;
  if (ids_.empty()) {
    throw Error(ErrorKind::InvalidArgument, "the table has no identifier fields to use as a key",
                {.hint = "Name the key's columns, or set the table's identifier fields."});
  }
  for (const int32_t id : ids_) check_key_column(table, id);
  schema_.fields = table.select(ids_).fields;
  make_optional(schema_.fields);
  encode_ = ascending_by(ids_, schema_);
}

std::vector<Type> RowKey::types() const {
  std::vector<Type> types;
  types.reserve(ids_.size());
  for (const int32_t id : ids_) types.push_back(schema_.find(id)->type);
  return types;
}

Batch RowKey::extract(const Batch& rows) const {
  throw_if_failed(rows->Validate(), ErrorKind::InvalidArgument);
  const arrow::StructArray all(arrow::struct_(rows->schema()->fields()), rows->num_rows(),
                               rows->columns());
  Batch keys =
      conform(value_or_throw(arrow::RecordBatch::FromStructArray(keep_named(all, schema_.fields))),
              schema_);
  const KeyColumns values = columns(*keys);
  for (size_t i = 0; i < ids_.size(); ++i) {
    if (values[i]->null_count() == 0) continue;
    fail(ErrorKind::InvalidArgument, "a row has null in the key column '{}'",
         schema_.name_of(ids_[i]));
  }
  return keys;
}

KeyColumns RowKey::columns(const arrow::RecordBatch& keys) const {
  KeyColumns columns;
  for (const int32_t id : ids_) columns.push_back(find_column(schema_, keys, schema_.ancestry(id)));
  return columns;
}

std::shared_ptr<arrow::BinaryArray> RowKey::encode(const arrow::RecordBatch& keys) const {
  return encode_(keys);
}

std::string RowKey::describe(const arrow::RecordBatch& keys, int64_t row) const {
  const KeyColumns values = columns(keys);
  std::vector<std::string> parts;
  for (const int32_t id : ids_) {
    const Type& type = schema_.find(id)->type;
    parts.push_back(format_text("{} = {}", schema_.name_of(id),
                                format_value(type, value_at(type, *values[parts.size()], row))));
  }
  return join(parts, ", ");
}

SortKeys ascending_by(const std::vector<int32_t>& field_ids, const Schema& schema) {
  SortOrder order;
  for (const int32_t id : field_ids) order.fields.push_back({.source_id = id});
  return sort_keys_for(order, schema);
}

}  // namespace bergy
