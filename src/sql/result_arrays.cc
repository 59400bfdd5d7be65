#include "sql/result_arrays.h"

#include <limits>

#include <arrow/api.h>
#include <arrow/extension_type.h>

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "sql/wide_integer.h"

namespace bergy::sql {
namespace {

using ArrayData = std::shared_ptr<arrow::ArrayData>;
using DataType = std::shared_ptr<arrow::DataType>;

// From blobs, or from the text that DuckDB exports UUIDs as.
ArrayData to_fixed_length(const ArrayData& data, const DataType& type) {
  const auto array = std::static_pointer_cast<arrow::BinaryArray>(arrow::MakeArray(data));
  const bool is_uuid_text = data->type->id() == arrow::Type::STRING;
  arrow::FixedSizeBinaryBuilder builder(type);
  throw_if_failed(builder.Reserve(array->length()));
  for (int64_t row = 0; row < array->length(); ++row) {
    if (array->IsNull(row)) {
      builder.UnsafeAppendNull();
      continue;
    }
    const std::string_view text = array->GetView(row);
    const std::string bytes = is_uuid_text ? parse_uuid(text).value_or("") : std::string(text);
    if (std::ssize(bytes) != type->byte_width()) {
      fail(ErrorKind::InvalidArgument, "a value of {} bytes does not fit the type fixed({})",
           bytes.size(), type->byte_width());
    }
    builder.UnsafeAppend(bytes);
  }
  return value_or_throw(builder.Finish())->data();
}

ArrayData retype_array(const ArrayData& data, const DataType& type) {
  if (data->type->num_fields() == 0 && data->type->Equals(*type)) return data;
  if (type->id() == arrow::Type::FIXED_SIZE_BINARY) return to_fixed_length(data, type);
  if (type->id() == arrow::Type::NA) {
    if (data->GetNullCount() != data->length) {
      fail(ErrorKind::InvalidArgument, "the type unknown holds only nulls");
    }
    return arrow::NullArray(data->length).data();
  }
  ArrayData result;
  if (type->id() == arrow::Type::EXTENSION && data->type->id() != arrow::Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionType&>(*type);
    result = retype_array(data, extension.storage_type())->Copy();
  } else if (type->id() == data->type->id() && type->num_fields() == data->type->num_fields()) {
    result = data->Copy();
    for (int i = 0; i < type->num_fields(); ++i) {
      ArrayData& child = result->child_data[static_cast<size_t>(i)];
      child = retype_array(child, type->field(i)->type());
    }
  } else {
    fail(ErrorKind::Internal, "DuckDB gave {} for {}", data->type->ToString(), type->ToString());
  }
  result->type = type;
  return result;
}

template <typename Integer>
bool holds_infinity(const arrow::ArrayData& data) {
  constexpr Integer kInfinity = std::numeric_limits<Integer>::max();
  const auto* values = data.GetValues<Integer>(1);
  for (int64_t row = 0; row < data.length; ++row) {
    if ((values[row] == kInfinity || values[row] == -kInfinity) && data.IsValid(row)) return true;
  }
  return false;
}

bool has_infinite_time(const ArrayData& data) {
  if (data->type->id() == arrow::Type::DATE32) return holds_infinity<int32_t>(*data);
  if (data->type->id() == arrow::Type::TIMESTAMP) return holds_infinity<int64_t>(*data);
  return std::ranges::any_of(data->child_data, has_infinite_time);
}

DataType result_type(const EngineType& type, const DataType& exported) {
  if (type.id == duckdb_type::Uuid) return to_arrow(Type{.kind = TypeKind::Uuid});
  if (type.is_encoded_variant()) return to_arrow(Type{.kind = TypeKind::Variant});
  const auto refined = [&](const arrow::DataType& parent) {
    arrow::FieldVector fields = parent.fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      fields[i] = result_field(type.fields[i].type, *fields[i]);
    }
    return fields;
  };
  if (type.id == duckdb_type::Struct) return arrow::struct_(refined(*exported));
  if (type.id == duckdb_type::List) return arrow::list(refined(*exported)[0]);
  if (type.id == duckdb_type::Map) {
    const arrow::FieldVector entry = refined(*exported->field(0)->type());
    return std::make_shared<arrow::MapType>(entry[0], entry[1]);
  }
  return exported;
}

}  // namespace

std::shared_ptr<arrow::Field> result_field(const EngineType& type, const arrow::Field& exported) {
  if (type.id == duckdb_type::HugeInt || type.id == duckdb_type::UHugeInt) {
    return mark_wide_integer(exported);
  }
  return exported.WithType(result_type(type, exported.type()));
}

Batch retype(const arrow::RecordBatch& batch, const std::shared_ptr<arrow::Schema>& schema) {
  arrow::ArrayDataVector columns;
  for (int i = 0; i < schema->num_fields(); ++i) {
    const arrow::Field& field = *schema->field(i);
    columns.push_back(with_context(
        {.field = field.name()}, [&] { return retype_array(batch.column_data(i), field.type()); }));
  }
  return arrow::RecordBatch::Make(schema, batch.num_rows(), std::move(columns));
}

void refuse_infinite_times(const arrow::RecordBatch& batch) {
  for (int i = 0; i < batch.num_columns(); ++i) {
    if (has_infinite_time(batch.column_data(i))) {
      fail(ErrorKind::InvalidArgument, "column '{}' cannot hold an infinite date or time",
           batch.column_name(i));
    }
  }
}

}  // namespace bergy::sql
