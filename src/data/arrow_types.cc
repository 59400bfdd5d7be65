#include "data/arrow_types.h"

#include <arrow/compute/initialize.h>
#include <arrow/extension/parquet_variant.h>
#include <arrow/extension/uuid.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include "data/arrow_status.h"
#include "data/geo_type.h"
#include "format/decimal.h"

namespace bergy {
namespace {

constexpr int kUint64Digits = 20;

arrow::FieldVector to_arrow(const std::vector<Field>& fields) {
  arrow::FieldVector converted;
  converted.reserve(fields.size());
  for (const Field& field : fields) converted.push_back(bergy::to_arrow(field));
  return converted;
}

Field field_from(const arrow::Field& field, const std::string& parent, int format_version);

std::vector<Field> fields_from(const arrow::FieldVector& fields, const std::string& parent,
                               int format_version) {
  std::vector<Field> converted;
  for (const auto& field : fields) converted.push_back(field_from(*field, parent, format_version));
  return converted;
}

std::optional<Type> type_from_extension(std::string_view name, std::string_view metadata) {
  if (name == "arrow.uuid") return Type{TypeKind::Uuid};
  if (name == "arrow.bool8") return Type{TypeKind::Boolean};
  if (name == "arrow.parquet.variant") return Type{TypeKind::Variant};
  if (name == kGeoExtensionName) return from_geo_extension(metadata);
  return std::nullopt;
}

Type timestamp_from(const arrow::TimestampType& type, int format_version) {
  const bool zoned = !type.timezone().empty();
  if (type.unit() == arrow::TimeUnit::NANO && format_version >= 3) {
    return {zoned ? TypeKind::TimestampTzNs : TypeKind::TimestampNs};
  }
  return {zoned ? TypeKind::TimestampTz : TypeKind::Timestamp};
}

Type type_from(const arrow::DataType& type, const std::string& name, int format_version) {
  using enum arrow::Type::type;
  const auto child = [&](const std::shared_ptr<arrow::Field>& field, const char* role) {
    return field_from(*field->WithName(role), name, format_version);
  };
  switch (type.id()) {
    case NA: return {TypeKind::Unknown};
    case BOOL: return {TypeKind::Boolean};
    case INT8:
    case INT16:
    case INT32:
    case UINT8:
    case UINT16: return {TypeKind::Int};
    case INT64:
    case UINT32: return {TypeKind::Long};
    case UINT64: return decimal_type(kUint64Digits, 0);
    case HALF_FLOAT:
    case FLOAT: return {TypeKind::Float};
    case DOUBLE: return {TypeKind::Double};
    case DATE32:
    case DATE64: return {TypeKind::Date};
    case TIME32:
    case TIME64: return {TypeKind::Time};
    case TIMESTAMP:
      return timestamp_from(static_cast<const arrow::TimestampType&>(type), format_version);
    case STRING:
    case LARGE_STRING:
    case STRING_VIEW: return {TypeKind::String};
    case BINARY:
    case LARGE_BINARY:
    case BINARY_VIEW: return {TypeKind::Binary};
    case FIXED_SIZE_BINARY: return fixed_type(type.byte_width());
    case DECIMAL32:
    case DECIMAL64:
    case DECIMAL128:
    case DECIMAL256: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      const int scale = std::max(decimal.scale(), 0);
      const int precision = std::max(decimal.precision() + scale - decimal.scale(), scale);
      if (precision > kMaxDecimalPrecision) break;
      return decimal_type(precision, scale);
    }
    case STRUCT: return struct_type(fields_from(type.fields(), name, format_version));
    case LIST:
    case LARGE_LIST:
    case FIXED_SIZE_LIST:
    case LIST_VIEW:
    case LARGE_LIST_VIEW: {
      Field element = child(type.field(0), "element");
      return list_type(std::move(element.type), element.required);
    }
    case MAP: {
      const auto& map = static_cast<const arrow::MapType&>(type);
      Field value = child(map.item_field(), "value");
      return map_type(child(map.key_field(), "key").type, std::move(value.type), value.required);
    }
    case DICTIONARY:
      return type_from(*static_cast<const arrow::DictionaryType&>(type).value_type(), name,
                       format_version);
    case RUN_END_ENCODED: return type_from(*type.field(1)->type(), name, format_version);
    case EXTENSION: {
      const auto& extension = static_cast<const arrow::ExtensionType&>(type);
      const auto known = type_from_extension(extension.extension_name(), extension.Serialize());
      return known ? *known : type_from(*extension.storage_type(), name, format_version);
    }
    case DURATION:
    case INTERVAL_MONTHS:
    case INTERVAL_DAY_TIME:
    case INTERVAL_MONTH_DAY_NANO:
    case SPARSE_UNION:
    case DENSE_UNION:
    case MAX_ID: break;
  }
  throw Error(ErrorKind::Unsupported,
              format_text("column '{}' has type {}, which Iceberg lacks", name, type.ToString()),
              {.hint = "Cast it to another type."});
}

// An extension type that nobody registered arrives as metadata on a field of its storage type.
std::optional<Type> type_from_metadata(const arrow::Field& field) {
  if (!field.HasMetadata()) return std::nullopt;
  return type_from_extension(field.metadata()->Get(arrow::kExtensionTypeKeyName).ValueOr(""),
                             field.metadata()->Get(arrow::kExtensionMetadataKeyName).ValueOr(""));
}

Field field_from(const arrow::Field& field, const std::string& parent, int format_version) {
  const std::string name = parent.empty() ? field.name() : parent + "." + field.name();
  Type type = with_context({.field = name}, [&] {
    const std::optional<Type> marked = type_from_metadata(field);
    return marked ? *marked : type_from(*field.type(), name, format_version);
  });
  if (const int needed = first_format_version(type.kind); needed > format_version) {
    throw Error(ErrorKind::Unsupported,
                format_text("column '{}' has type {}, which needs format version {}", name,
                            to_string(type), needed),
                {.hint = format_text("Cast it, or set 'format-version' to {}.", needed)});
  }
  const bool required = !field.nullable() && type.kind != TypeKind::Unknown;
  return {.name = field.name(), .type = std::move(type), .required = required};
}

}  // namespace

std::shared_ptr<arrow::DataType> to_arrow(const Type& type) {
  using enum TypeKind;
  switch (type.kind) {
    case Unknown: return arrow::null();
    case Boolean: return arrow::boolean();
    case Int: return arrow::int32();
    case Long: return arrow::int64();
    case Float: return arrow::float32();
    case Double: return arrow::float64();
    case Decimal: return value_or_throw(arrow::Decimal128Type::Make(type.precision, type.scale));
    case Date: return arrow::date32();
    case Time: return arrow::time64(arrow::TimeUnit::MICRO);
    case Timestamp: return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TimestampTz: return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case TimestampNs: return arrow::timestamp(arrow::TimeUnit::NANO);
    case TimestampTzNs: return arrow::timestamp(arrow::TimeUnit::NANO, "UTC");
    case String: return arrow::utf8();
    case Uuid: return arrow::extension::uuid();
    case Fixed: return arrow::fixed_size_binary(type.length);
    case Binary: return arrow::binary();
    case Variant:
      return arrow::extension::variant(
          arrow::struct_({arrow::field("metadata", arrow::binary(), false),
                          arrow::field("value", arrow::binary(), false)}));
    case Geometry:
    case Geography: return to_geo_extension(type);
    case Struct: return arrow::struct_(to_arrow(type.fields));
    case List: return arrow::list(to_arrow(type.fields.at(0)));
    case Map:
      return std::make_shared<arrow::MapType>(to_arrow(type.fields.at(0))->WithNullable(false),
                                              to_arrow(type.fields.at(1)));
  }
  std::unreachable();
}

std::shared_ptr<arrow::Field> to_arrow(const Field& field) {
  return arrow::field(field.name, to_arrow(field.type), !field.required,
                      arrow::key_value_metadata({kFieldIdKey}, {std::to_string(field.id)}));
}

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  return arrow::schema(to_arrow(schema.fields));
}

Schema from_arrow(const arrow::Schema& schema, int format_version) {
  int32_t last_column_id = 0;
  return assign_fresh_ids({.fields = fields_from(schema.fields(), "", format_version)},
                          last_column_id);
}

void initialise_arrow() {
  [[maybe_unused]] static const bool done = [] {
    throw_if_failed(arrow::compute::Initialize());
    for (const TypeKind kind : {TypeKind::Variant, TypeKind::Geometry}) {
      // This fails only if the program has registered a type of that name, which serves as well.
      std::ignore = arrow::RegisterExtensionType(
          std::static_pointer_cast<arrow::ExtensionType>(to_arrow(Type{kind})));
    }
    return true;
  }();
}

}  // namespace bergy
