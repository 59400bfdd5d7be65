#include "sql/engine_type.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>

#include "base/error.h"
#include "sql/sql_text.h"

namespace bergy::sql {
namespace {

EngineField read_child(std::string name, duckdb_logical_type child) {
  const LogicalType owned(child);
  return {.name = std::move(name), .type = read_type(child)};
}

LogicalType simple(duckdb_type id) { return LogicalType(duckdb_create_logical_type(id)); }

LogicalType struct_logical_type(const arrow::DataType& type) {
  // DuckDB has no struct without fields.
  if (type.num_fields() == 0) return simple(duckdb_type::Integer);
  std::vector<LogicalType> owned;
  std::vector<duckdb_logical_type> types;
  std::vector<const char*> names;
  for (const auto& field : type.fields()) {
    types.push_back(owned.emplace_back(logical_type(*field->type())).get());
    names.push_back(field->name().c_str());
  }
  return LogicalType(duckdb_create_struct_type(types.data(), names.data(), types.size()));
}

LogicalType timestamp_logical_type(const arrow::TimestampType& type) {
  if (type.unit() == arrow::TimeUnit::NANO) return simple(duckdb_type::TimestampNs);
  return simple(type.timezone().empty() ? duckdb_type::Timestamp : duckdb_type::TimestampTz);
}

Type nested_to_iceberg(const EngineField& field, int format_version) {
  std::vector<Field> children;
  for (EngineField child : field.type.fields) {
    if (child.name.empty()) child.name = format_text("col{}", children.size() + 1);
    children.push_back(to_iceberg(child, format_version));
  }
  if (field.type.is_list()) return list_type(children[0].type);
  if (field.type.id == duckdb_type::Map) return map_type(children[0].type, children[1].type);
  return struct_type(std::move(children));
}

Type type_to_iceberg(const EngineField& field, int format_version) {
  using enum duckdb_type;
  const bool has_v3_types = format_version >= 3;
  if (has_v3_types && field.type.is_encoded_variant()) return {.kind = TypeKind::Variant};
  switch (field.type.id) {
    case Boolean: return {.kind = TypeKind::Boolean};
    case Null:
    case TinyInt:
    case SmallInt:
    case Integer:
    case UTinyInt:
    case USmallInt: return {.kind = TypeKind::Int};
    case BigInt:
    case UInteger: return {.kind = TypeKind::Long};
    case UBigInt: return decimal_type(20, 0);
    case HugeInt:
    case UHugeInt: return decimal_type(38, 0);
    case Float: return {.kind = TypeKind::Float};
    case Double: return {.kind = TypeKind::Double};
    case Decimal: return decimal_type(field.type.precision, field.type.scale);
    case Date: return {.kind = TypeKind::Date};
    case Time: return {.kind = TypeKind::Time};
    case Timestamp:
    case TimestampS:
    case TimestampMs: return {.kind = TypeKind::Timestamp};
    case TimestampNs: return {.kind = has_v3_types ? TypeKind::TimestampNs : TypeKind::Timestamp};
    case TimestampTz: return {.kind = TypeKind::TimestampTz};
    case Varchar:
    case Enum: return {.kind = TypeKind::String};
    case Blob: return {.kind = TypeKind::Binary};
    case Uuid: return {.kind = TypeKind::Uuid};
    case List:
    case Array:
    case Map:
    case Struct: return nested_to_iceberg(field, format_version);
    case Other: break;
  }
  throw Error(ErrorKind::Unsupported,
              format_text("Iceberg has no type for the values of '{}'", field.name),
              {.hint = "Cast them to another type, or use to_variant(x) or ST_AsWKB(x)."});
}

}  // namespace

bool EngineType::is_encoded_variant() const {
  const auto is_blob = [&](size_t index, std::string_view name) {
    return fields[index].name == name && fields[index].type.id == duckdb_type::Blob;
  };
  return id == duckdb_type::Struct && fields.size() == 2 && is_blob(0, "metadata") &&
         is_blob(1, "value");
}

EngineType read_type(duckdb_logical_type type) {
  EngineType result{.id = duckdb_get_type_id(type)};
  if (result.id == duckdb_type::Varchar) {
    result.is_json = take_string(duckdb_logical_type_get_alias(type)) == "JSON";
  } else if (result.id == duckdb_type::Decimal) {
    result.precision = duckdb_decimal_width(type);
    result.scale = duckdb_decimal_scale(type);
  } else if (result.id == duckdb_type::List) {
    result.fields = {read_child("element", duckdb_list_type_child_type(type))};
  } else if (result.id == duckdb_type::Array) {
    result.fields = {read_child("element", duckdb_array_type_child_type(type))};
  } else if (result.id == duckdb_type::Map) {
    result.fields = {read_child("key", duckdb_map_type_key_type(type)),
                     read_child("value", duckdb_map_type_value_type(type))};
  } else if (result.id == duckdb_type::Struct) {
    for (idx_t i = 0; i < duckdb_struct_type_child_count(type); ++i) {
      result.fields.push_back(read_child(take_string(duckdb_struct_type_child_name(type, i)),
                                         duckdb_struct_type_child_type(type, i)));
    }
  }
  return result;
}

LogicalType logical_type(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::BOOL: return simple(duckdb_type::Boolean);
    case arrow::Type::NA:
    case arrow::Type::INT32: return simple(duckdb_type::Integer);
    case arrow::Type::INT64: return simple(duckdb_type::BigInt);
    case arrow::Type::FLOAT: return simple(duckdb_type::Float);
    case arrow::Type::DOUBLE: return simple(duckdb_type::Double);
    case arrow::Type::DATE32: return simple(duckdb_type::Date);
    case arrow::Type::TIME64: return simple(duckdb_type::Time);
    case arrow::Type::STRING: return simple(duckdb_type::Varchar);
    case arrow::Type::BINARY:
    case arrow::Type::FIXED_SIZE_BINARY: return simple(duckdb_type::Blob);
    case arrow::Type::TIMESTAMP:
      return timestamp_logical_type(static_cast<const arrow::TimestampType&>(type));
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return LogicalType(duckdb_create_decimal_type(static_cast<uint8_t>(decimal.precision()),
                                                    static_cast<uint8_t>(decimal.scale())));
    }
    case arrow::Type::STRUCT: return struct_logical_type(type);
    case arrow::Type::LIST:
      return LogicalType(duckdb_create_list_type(logical_type(*type.field(0)->type()).get()));
    case arrow::Type::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(type);
      return LogicalType(duckdb_create_map_type(logical_type(*map.key_type()).get(),
                                                logical_type(*map.item_type()).get()));
    }
    case arrow::Type::EXTENSION: {
      const auto& extension = static_cast<const arrow::ExtensionType&>(type);
      if (extension.extension_name() == "arrow.uuid") return simple(duckdb_type::Uuid);
      return logical_type(*extension.storage_type());
    }
    default: fail(ErrorKind::Internal, "a scan gave the Arrow type {}", type.ToString());
  }
}

std::string engine_type_name(const Type& type) {
  const auto child = [&](size_t index) { return engine_type_name(type.fields[index].type); };
  switch (type.kind) {
    case TypeKind::Boolean: return "BOOLEAN";
    case TypeKind::Unknown:
    case TypeKind::Int: return "INTEGER";
    case TypeKind::Long: return "BIGINT";
    case TypeKind::Float: return "FLOAT";
    case TypeKind::Double: return "DOUBLE";
    case TypeKind::Decimal: return format_text("DECIMAL({}, {})", type.precision, type.scale);
    case TypeKind::Date: return "DATE";
    case TypeKind::Time: return "TIME";
    case TypeKind::Timestamp: return "TIMESTAMP";
    case TypeKind::TimestampTz: return "TIMESTAMPTZ";
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs: return "TIMESTAMP_NS";
    case TypeKind::String: return "VARCHAR";
    case TypeKind::Uuid: return "UUID";
    case TypeKind::Fixed:
    case TypeKind::Binary:
    case TypeKind::Geometry:
    case TypeKind::Geography: return "BLOB";
    case TypeKind::Variant: return "STRUCT(metadata BLOB, value BLOB)";
    case TypeKind::List: return child(0) + "[]";
    case TypeKind::Map: return format_text("MAP({}, {})", child(0), child(1));
    case TypeKind::Struct: break;
  }
  std::vector<std::string> members;
  for (const Field& field : type.fields) {
    members.push_back(quote_name(field.name) + " " + engine_type_name(field.type));
  }
  return format_text("STRUCT({})", join(members, ", "));
}

Field to_iceberg(const EngineField& field, int format_version) {
  return {.name = field.name, .type = type_to_iceberg(field, format_version)};
}

}  // namespace bergy::sql
