#include "data/conform.h"

#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/util/bitmap_ops.h>

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "data/write/convert_primitive.h"

namespace bergy {
namespace {

// An array on its way into a field. The nulls of its ancestors are its own, so that whatever lies
// hidden under them is never looked at.
struct Column {
  ArrayPtr array;
  std::string name;  // Dotted.
  int64_t inherited_nulls = 0;
};

ArrayPtr conform_column(const Column& column, const Field& field, const ArrowType& target);

[[noreturn]] void refuse(const std::string& name, std::string_view problem, std::string hint = "") {
  throw Error(ErrorKind::InvalidArgument, format_text("column '{}' {}", name, problem),
              {.field = name, .hint = std::move(hint)});
}

[[noreturn]] void refuse_type(const Column& column, const Type& type) {
  refuse(column.name, format_text("is of type {} and cannot take {}", to_string(type),
                                  column.array->type()->ToString()));
}

std::string child_name(const std::string& parent, const std::string& name) {
  return parent.empty() ? name : parent + "." + name;
}

// Without dictionary or run-end encoding.
ArrayPtr decode(const ArrayPtr& array) {
  if (array->type_id() == arrow::Type::RUN_END_ENCODED) {
    return decode(value_or_throw(arrow::compute::RunEndDecode(array), ErrorKind::InvalidArgument)
                      .make_array());
  }
  if (array->type_id() != arrow::Type::DICTIONARY) return array;
  const auto& encoded = static_cast<const arrow::DictionaryArray&>(*array);
  ArrayPtr values = encoded.dictionary();
  if (arrow::is_binary_view_like(values->type_id())) {  // Arrow cannot take from views.
    const bool is_text = values->type_id() == arrow::Type::STRING_VIEW;
    values =
        value_or_throw(arrow::compute::Cast(*values, is_text ? arrow::utf8() : arrow::binary()),
                       ErrorKind::InvalidArgument);
  }
  return decode(value_or_throw(arrow::compute::Take(*values, *encoded.indices()),
                               ErrorKind::InvalidArgument));
}

std::shared_ptr<arrow::Buffer> validity_from_start(const arrow::Array& array) {
  if (array.null_count() == 0) return nullptr;
  if (array.offset() == 0) return array.null_bitmap();
  return value_or_throw(arrow::internal::CopyBitmap(
      arrow::default_memory_pool(), array.null_bitmap_data(), array.offset(), array.length()));
}

size_t find_field(std::span<const Field> fields, const std::string& parent,
                  const std::string& name) {
  const auto exact = std::ranges::find(fields, name, &Field::name);
  if (exact != fields.end()) return exact - fields.begin();
  const auto is_alike = [&](const Field& field) { return equals_ignoring_case(field.name, name); };
  const auto alike = std::ranges::count_if(fields, is_alike);
  if (alike == 1) return std::ranges::find_if(fields, is_alike) - fields.begin();
  if (alike > 1) {
    refuse(child_name(parent, name), "differs only in letter case from several of the table's",
           "Spell it as the table does.");
  }
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  const std::string nearest = suggest_nearest(name, names);
  refuse(child_name(parent, name), "is not in the table",
         nearest.empty() ? "Leave it out, or add it to the table first." : nearest);
}

ArrayPtr default_column(const Field& field, const ArrowType& target, const std::string& name,
                        int64_t length) {
  if (field.write_default.is_null()) {
    if (field.required) refuse(name, "is required, and is missing from the rows");
    return value_or_throw(arrow::MakeArrayOfNull(target, length));
  }
  // The default of a struct only says that it is not null: its fields have their own.
  if (field.type.kind == TypeKind::Struct &&
      std::ranges::all_of(std::get<std::vector<Value>>(field.write_default), &Value::is_null)) {
    const auto empty =
        std::make_shared<arrow::StructArray>(arrow::struct_({}), length, arrow::ArrayVector{});
    return conform_column({empty, name}, field, target);
  }
  return make_constant_array(field.type, field.write_default, length);
}

arrow::ArrayVector conform_fields(const arrow::StructArray& rows, const std::string& parent,
                                  std::span<const Field> fields,
                                  const arrow::FieldVector& targets) {
  arrow::ArrayVector columns(fields.size());
  for (int given = 0; given < rows.num_fields(); ++given) {
    const std::string& name = rows.type()->field(given)->name();
    const bool in_place = given < std::ssize(fields) && fields[given].name == name;
    const size_t i = in_place ? given : find_field(fields, parent, name);
    const Column column{child_of(rows, given), child_name(parent, fields[i].name),
                        rows.null_count()};
    if (columns[i]) refuse(column.name, "is given twice");
    columns[i] = conform_column(column, fields[i], targets[i]->type());
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (columns[i]) continue;
    columns[i] = default_column(fields[i], targets[i]->type(), child_name(parent, fields[i].name),
                                rows.length());
  }
  return columns;
}

ArrayPtr conform_struct(const Column& column, const Type& type, const ArrowType& target) {
  if (column.array->type_id() != arrow::Type::STRUCT) refuse_type(column, type);
  const auto& rows = static_cast<const arrow::StructArray&>(*column.array);
  return std::make_shared<arrow::StructArray>(
      target, rows.length(), conform_fields(rows, column.name, type.fields, target->fields()),
      validity_from_start(rows), rows.null_count());
}

// The elements of the lists that are not null, end to end.
struct Elements {
  ArrayPtr values;
  std::shared_ptr<arrow::Buffer> offsets;
};

template <typename Lists>
Elements elements_of(const Column& column) {
  const auto& lists = static_cast<const Lists&>(*column.array);
  ArrayPtr values = flatten(lists, ErrorKind::InvalidArgument);
  if (values->length() > std::numeric_limits<int32_t>::max()) {
    refuse(column.name, "has too many elements for one batch", "Write smaller batches.");
  }
  if constexpr (std::is_same_v<Lists, arrow::ListArray>) {
    if (lists.length() > 0 && lists.offset() == 0 && lists.value_offset(0) == 0 &&
        lists.value_offset(lists.length()) == values->length()) {
      return {std::move(values), lists.value_offsets()};
    }
  }
  std::vector<int32_t> offsets(lists.length() + 1);
  for (int64_t row = 0; row < lists.length(); ++row) {
    offsets[row + 1] =
        offsets[row] + (lists.IsValid(row) ? static_cast<int32_t>(lists.value_length(row)) : 0);
  }
  return {std::move(values), arrow::Buffer::FromVector(std::move(offsets))};
}

Elements find_elements(const Column& column, const Type& type) {
  switch (column.array->type_id()) {
    case arrow::Type::LIST:
    case arrow::Type::MAP: return elements_of<arrow::ListArray>(column);
    case arrow::Type::LARGE_LIST: return elements_of<arrow::LargeListArray>(column);
    case arrow::Type::FIXED_SIZE_LIST: return elements_of<arrow::FixedSizeListArray>(column);
    case arrow::Type::LIST_VIEW: return elements_of<arrow::ListViewArray>(column);
    case arrow::Type::LARGE_LIST_VIEW: return elements_of<arrow::LargeListViewArray>(column);
    default: refuse_type(column, type);
  }
}

// A map's keys and values go by position, since producers name them as they like.
ArrayPtr conform_entries(const Column& map, const ArrayPtr& values, const Type& type,
                         const ArrowType& target) {
  if (values->type_id() != arrow::Type::STRUCT || values->num_fields() != 2) refuse_type(map, type);
  const auto& entries = static_cast<const arrow::StructArray&>(*values);
  arrow::ArrayVector columns;
  for (int i = 0; i < 2; ++i) {
    const Field& field = type.fields[i];
    columns.push_back(conform_column({child_of(entries, i), child_name(map.name, field.name)},
                                     field, target->field(i)->type()));
  }
  return std::make_shared<arrow::StructArray>(target, entries.length(), columns);
}

ArrayPtr conform_collection(const Column& column, const Type& type, const ArrowType& target) {
  const Elements elements = find_elements(column, type);
  const ArrowType& element_target = target->field(0)->type();
  const ArrayPtr values =
      type.kind == TypeKind::Map
          ? conform_entries(column, elements.values, type, element_target)
          : conform_column({elements.values, child_name(column.name, "element")}, type.fields[0],
                           element_target);
  return arrow::MakeArray(arrow::ArrayData::Make(
      target, column.array->length(), {validity_from_start(*column.array), elements.offsets},
      {values->data()}, column.array->null_count()));
}

ArrayPtr conform_column(const Column& given, const Field& field, const ArrowType& target) {
  const ArrayPtr decoded = decode(given.array);
  const Column column{decode(storage_of(decoded)), given.name};
  const int64_t nulls = column.array->null_count();
  if (field.required && nulls > given.inherited_nulls) {
    refuse(column.name, "is required, and cannot hold null");
  }
  if (column.array->type_id() == arrow::Type::NA) {
    return value_or_throw(arrow::MakeArrayOfNull(target, nulls));
  }
  if (field.type.kind == TypeKind::Struct) return conform_struct(column, field.type, target);
  if (field.type.is_nested()) return conform_collection(column, field.type, target);

  ArrayPtr converted;
  try {
    converted = convert_primitive(decoded, field.type, target);
  } catch (const Error& error) {
    refuse(column.name, format_text("of type {} cannot hold a value: {}", to_string(field.type),
                                    error.message()));
  }
  if (converted) return converted;
  // Producers guess a type for a column without values.
  if (nulls == column.array->length()) return value_or_throw(arrow::MakeArrayOfNull(target, nulls));
  refuse_type({decoded, column.name}, field.type);
}

}  // namespace

Batch conform(const Batch& batch, const Schema& schema) {
  initialise_arrow();
  throw_if_failed(batch->Validate(), ErrorKind::InvalidArgument);
  const auto target = to_arrow(schema);
  const arrow::StructArray rows(arrow::struct_(batch->schema()->fields()), batch->num_rows(),
                                batch->columns());
  return arrow::RecordBatch::Make(target, batch->num_rows(),
                                  conform_fields(rows, "", schema.fields, target->fields()));
}

}  // namespace bergy
