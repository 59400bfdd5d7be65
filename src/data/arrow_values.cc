// The part of `arrow_types.h` that moves values in and out of arrays.

#include <cstring>

#include <arrow/api.h>

#include "data/arrow_status.h"
#include "data/arrow_types.h"

namespace bergy {
namespace {

using ArrayDataPtr = std::shared_ptr<arrow::ArrayData>;
// A null pointer is a slot under a null struct.
using Slots = std::vector<const Value*>;

const Type& variant_storage() {
  static const Type storage =
      struct_type({{.name = "metadata", .type = {TypeKind::Binary}, .required = true},
                   {.name = "value", .type = {TypeKind::Binary}, .required = true}});
  return storage;
}

template <typename T>
const T& expect(const Value& value, const Type& type) {
  const T* held = std::get_if<T>(&value);
  if (held == nullptr)
    fail(ErrorKind::InvalidArgument, "a value is not of type {}", to_string(type));
  return *held;
}

arrow::Status append(const Type& type, const Value& value, arrow::ArrayBuilder& builder) {
  using enum TypeKind;
  const auto integer = [&] { return expect<int64_t>(value, type); };
  const auto bytes = [&] { return std::string_view(expect<std::string>(value, type)); };
  switch (type.kind) {
    case Boolean:
      return static_cast<arrow::BooleanBuilder&>(builder).Append(expect<bool>(value, type));
    case Int:
      return static_cast<arrow::Int32Builder&>(builder).Append(static_cast<int32_t>(integer()));
    case Date:
      return static_cast<arrow::Date32Builder&>(builder).Append(static_cast<int32_t>(integer()));
    case Long: return static_cast<arrow::Int64Builder&>(builder).Append(integer());
    case Time: return static_cast<arrow::Time64Builder&>(builder).Append(integer());
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs: return static_cast<arrow::TimestampBuilder&>(builder).Append(integer());
    case Float:
      return static_cast<arrow::FloatBuilder&>(builder).Append(
          static_cast<float>(expect<double>(value, type)));
    case Double:
      return static_cast<arrow::DoubleBuilder&>(builder).Append(expect<double>(value, type));
    case Decimal:
      return static_cast<arrow::FixedSizeBinaryBuilder&>(builder).Append(
          reinterpret_cast<const uint8_t*>(&expect<Int128>(value, type)));
    case String:
    case Binary:
    case Geometry:
    case Geography: return static_cast<arrow::BinaryBuilder&>(builder).Append(bytes());
    case Uuid:
    case Fixed: {
      auto& fixed = static_cast<arrow::FixedSizeBinaryBuilder&>(builder);
      if (std::ssize(bytes()) != fixed.byte_width()) break;
      return fixed.Append(bytes());
    }
    case Unknown: return builder.AppendNull();
    case Variant:
    case Struct:
    case List:
    case Map: break;
  }
  fail(ErrorKind::InvalidArgument, "a value is not of type {}", to_string(type));
}

// Parquet's writer refuses a null in a required field even where its struct is null.
bool is_valid(const Value* slot, bool required) { return slot ? !slot->is_null() : required; }

ArrayDataPtr build_primitive(const Type& type, const Slots& slots, bool required) {
  const auto arrow_type = to_arrow(type);
  const auto builder = value_or_throw(arrow::MakeBuilder(storage_of(arrow_type)));
  throw_if_failed(builder->Reserve(std::ssize(slots)));
  for (const Value* slot : slots) {
    throw_if_failed(!is_valid(slot, required) ? builder->AppendNull()
                    : slot == nullptr         ? builder->AppendEmptyValue()
                                              : append(type, *slot, *builder));
  }
  ArrayDataPtr data = value_or_throw(builder->Finish())->data()->Copy();
  data->type = arrow_type;
  return data;
}

ArrayDataPtr build(const Type& type, const Slots& slots, bool required) {
  if (!type.is_nested() && type.kind != TypeKind::Variant) {
    return build_primitive(type, slots, required);
  }
  const bool repeated = type.kind == TypeKind::List || type.kind == TypeKind::Map;
  const std::vector<Field>& fields = type.is_nested() ? type.fields : variant_storage().fields;
  std::vector<Slots> children(fields.size());
  std::vector<int32_t> offsets = {0};
  arrow::TypedBufferBuilder<bool> validity;
  throw_if_failed(validity.Reserve(std::ssize(slots)));
  for (const Value* slot : slots) {
    validity.UnsafeAppend(is_valid(slot, required));
    if (slot != nullptr && !slot->is_null()) {
      const auto& parts = expect<std::vector<Value>>(*slot, type);
      if (repeated ? parts.size() % fields.size() != 0 : parts.size() != fields.size()) {
        fail(ErrorKind::InvalidArgument, "{} values do not make a {}", parts.size(),
             to_string(type));
      }
      for (size_t i = 0; i < parts.size(); ++i) children[i % fields.size()].push_back(&parts[i]);
    } else if (!repeated) {
      for (Slots& child : children) child.push_back(nullptr);
    }
    if (repeated) offsets.push_back(static_cast<int32_t>(children[0].size()));
  }

  const int64_t nulls = validity.false_count();
  auto data = arrow::ArrayData::Make(to_arrow(type), std::ssize(slots),
                                     {value_or_throw(validity.Finish())}, nulls);
  for (size_t i = 0; i < fields.size(); ++i) {
    data->child_data.push_back(build(fields[i].type, children[i], fields[i].required));
  }
  if (type.kind == TypeKind::Map) {
    data->child_data = {arrow::ArrayData::Make(data->type->field(0)->type(), offsets.back(),
                                               {nullptr}, data->child_data, 0)};
  }
  if (repeated) data->buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
  return data;
}

Value struct_at(const Type& type, const arrow::Array& array, int64_t row) {
  const auto& parent = static_cast<const arrow::StructArray&>(array);
  std::vector<Value> parts;
  for (int i = 0; i < std::ssize(type.fields); ++i) {
    parts.push_back(value_at(type.fields[i].type, *parent.field(i), row));
  }
  return parts;
}

}  // namespace

const std::shared_ptr<arrow::DataType>& storage_of(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() != arrow::Type::EXTENSION) return type;
  return static_cast<const arrow::ExtensionType&>(*type).storage_type();
}

std::shared_ptr<arrow::Array> make_array(const Type& type, std::span<const Value> values) {
  Slots slots;
  slots.reserve(values.size());
  for (const Value& value : values) slots.push_back(&value);
  return arrow::MakeArray(build(type, slots, false));
}

std::shared_ptr<arrow::Array> make_constant_array(const Type& type, const Value& value,
                                                  int64_t length) {
  if (value.is_null()) return value_or_throw(arrow::MakeArrayOfNull(to_arrow(type), length));
  if (type.is_nested() || type.kind == TypeKind::Variant) {
    return arrow::MakeArray(build(type, Slots(length, &value), false));
  }
  const ArrayDataPtr one = build(type, {&value}, false);
  const auto arrow_type = one->type;
  one->type = storage_of(arrow_type);
  const auto scalar = value_or_throw(arrow::MakeArray(one)->GetScalar(0));
  const ArrayDataPtr all =
      value_or_throw(arrow::MakeArrayFromScalar(*scalar, length))->data()->Copy();
  all->type = arrow_type;
  return arrow::MakeArray(all);
}

Value value_at(const Type& type, const arrow::Array& array, int64_t row) {
  if (!type.is_nested() && type.kind != TypeKind::Variant)
    return to_value(view_at(type, array, row));
  if (array.IsNull(row)) return {};
  if (type.kind == TypeKind::Struct) return struct_at(type, array, row);
  if (type.kind == TypeKind::Variant) {
    return struct_at(variant_storage(), *static_cast<const arrow::ExtensionArray&>(array).storage(),
                     row);
  }
  const auto& list = static_cast<const arrow::ListArray&>(array);
  std::vector<Value> parts;
  for (int64_t i = list.value_offset(row); i < list.value_offset(row + 1); ++i) {
    if (type.kind == TypeKind::List) {
      parts.push_back(value_at(type.fields[0].type, *list.values(), i));
    } else {
      parts.append_range(std::get<std::vector<Value>>(struct_at(type, *list.values(), i)));
    }
  }
  return parts;
}

ValueView view_at(const Type& type, const arrow::Array& array, int64_t row) {
  using enum TypeKind;
  if (array.IsNull(row)) return {};
  const arrow::ArrayData& data = *array.data();
  const auto fixed = [&](int64_t width) {
    return std::string_view(data.GetValues<char>(1, (data.offset + row) * width), width);
  };
  switch (type.kind) {
    case Boolean: return arrow::bit_util::GetBit(data.buffers[1]->data(), data.offset + row);
    case Int:
    case Date: return int64_t{data.GetValues<int32_t>(1)[row]};
    case Long:
    case Time:
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs: return data.GetValues<int64_t>(1)[row];
    case Float: return double{data.GetValues<float>(1)[row]};
    case Double: return data.GetValues<double>(1)[row];
    case Decimal: {
      Int128 unscaled = 0;
      std::memcpy(&unscaled, fixed(sizeof unscaled).data(), sizeof unscaled);
      return unscaled;
    }
    case String:
    case Binary:
    case Geometry:
    case Geography: {
      const int32_t* offsets = data.GetValues<int32_t>(1) + row;
      return std::string_view(data.GetValues<char>(2, offsets[0]), offsets[1] - offsets[0]);
    }
    case Uuid: return fixed(16);
    case Fixed: return fixed(type.length);
    case Unknown:
    case Variant:
    case Struct:
    case List:
    case Map: return {};
  }
  std::unreachable();
}

std::shared_ptr<arrow::RecordBatch> make_batch(const Schema& schema,
                                               std::span<const std::vector<Value>> rows) {
  for (const std::vector<Value>& row : rows) {
    if (row.size() != schema.fields.size()) {
      fail(ErrorKind::InvalidArgument, "a row has {} values for {} columns", row.size(),
           schema.fields.size());
    }
  }
  arrow::ArrayDataVector columns;
  Slots slots(rows.size());
  for (size_t column = 0; column < schema.fields.size(); ++column) {
    const Field& field = schema.fields[column];
    for (size_t row = 0; row < rows.size(); ++row) slots[row] = &rows[row][column];
    columns.push_back(
        with_context({.field = field.name}, [&] { return build(field.type, slots, false); }));
  }
  return arrow::RecordBatch::Make(to_arrow(schema), std::ssize(rows), std::move(columns));
}

std::shared_ptr<arrow::Array> find_column(const Schema& schema, const arrow::RecordBatch& batch,
                                          std::span<const Field* const> ancestry) {
  std::shared_ptr<arrow::Array> column;
  const std::vector<Field>* level = &schema.fields;
  for (const Field* field : ancestry) {
    // A scan's schema may hold a struct twice, so the very field is preferred to one of its id.
    auto found = std::ranges::find(*level, field, [](const Field& each) { return &each; });
    if (found == level->end()) found = std::ranges::find(*level, field->id, &Field::id);
    if (found == level->end() || (column && column->type_id() != arrow::Type::STRUCT)) {
      fail(ErrorKind::InvalidArgument, "'{}' is neither a column nor a field of a struct",
           field->name);
    }
    const int index = static_cast<int>(found - level->begin());
    if (!column) {
      column = batch.column(index);
    } else if (const auto& parent = static_cast<const arrow::StructArray&>(*column);
               found->type.kind == TypeKind::Unknown) {
      column = parent.field(index);
    } else {
      column = value_or_throw(parent.GetFlattenedField(index));
    }
    level = &found->type.fields;
  }
  if (!column) fail(ErrorKind::Internal, "a field was sought that its schema lacks");
  return column;
}

}  // namespace bergy
