#include "data/write/convert_primitive.h"

#include <arrow/compute/cast.h>

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "format/decimal.h"
#include "format/value_codec.h"
#include "format/variant.h"

namespace bergy {
namespace {

bool is_text(arrow::Type::type id) {
  return arrow::is_string(id) || id == arrow::Type::STRING_VIEW;
}

bool is_bytes(arrow::Type::type id) {
  return arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id) ||
         id == arrow::Type::FIXED_SIZE_BINARY;
}

bool is_extension(const arrow::Array& array, std::string_view name) {
  return array.type_id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(*array.type()).extension_name() == name;
}

int32_t scale_of(const arrow::DataType& decimal) {
  return static_cast<const arrow::DecimalType&>(decimal).scale();
}

// Rounds down. `target` is a 128-bit decimal.
ArrayPtr digits_to_decimal(const arrow::StringArray& texts, const ArrowType& target) {
  arrow::Decimal128Builder decimals(target);
  const Int128 beyond = power_of_ten(static_cast<const arrow::DecimalType&>(*target).precision());
  for (const std::optional<std::string_view> text : texts) {
    const auto number = text ? parse_decimal(*text, scale_of(*target)) : Scaled();
    if (!number || number->floor >= beyond || number->floor <= -beyond) {
      fail(ErrorKind::InvalidArgument, "{} is out of range", *text);
    }
    throw_if_failed(text ? decimals.Append(reinterpret_cast<const uint8_t*>(&number->floor))
                         : decimals.AppendNull());
  }
  return value_or_throw(decimals.Finish());
}

// Arrow refuses overflow and truncation.
ArrayPtr cast(const ArrayPtr& array, const ArrowType& target) {
  if (array->type()->Equals(*target)) return array;
  // Through the digits, since Arrow's arithmetic makes 19.990000000000002 of 19.99.
  if (arrow::is_decimal(array->type_id()) && arrow::is_floating(target->id())) {
    return cast(cast(array, arrow::utf8()), target);
  }
  if (arrow::is_floating(array->type_id()) && arrow::is_decimal(target->id())) {
    const ArrayPtr digits = cast(array, arrow::utf8());
    return digits_to_decimal(static_cast<const arrow::StringArray&>(*digits), target);
  }
  return value_or_throw(arrow::compute::Cast(*array, target));
}

// For casts in which Arrow rounds without a word.
ArrayPtr cast_reversibly(const ArrayPtr& array, const ArrowType& target) {
  if (array->type()->Equals(*target)) return array;
  ArrayPtr result = cast(array, target);
  const ArrayPtr back = cast(result, array->type());
  const auto options = arrow::EqualOptions().nans_equal(true);
  if (back->Equals(*array, options)) return result;
  int64_t row = 0;
  while (back->RangeEquals(*array, row, row + 1, row, options)) ++row;
  fail(ErrorKind::InvalidArgument, "{} would be rounded",
       value_or_throw(array->GetScalar(row))->ToString());
}

// Arrow's types allow what their values should not hold: too many digits, or 25 o'clock.
ArrayPtr validated(ArrayPtr array) {
  throw_if_failed(array->ValidateFull());
  return array;
}

bool is_ascii(const arrow::StringArray& texts) {
  if (texts.length() == 0) return true;
  const uint8_t* bytes = texts.raw_data() + texts.value_offset(0);
  const int64_t size = texts.total_values_length();
  uint64_t bits = 0;
  int64_t i = 0;
  for (uint64_t word = 0; i + 8 <= size; i += 8) {
    std::memcpy(&word, bytes + i, sizeof word);
    bits |= word;
  }
  for (; i < size; ++i) bits |= bytes[i];
  return (bits & 0x8080808080808080) == 0;
}

ArrayPtr to_text(const ArrayPtr& array) {
  ArrayPtr texts = cast(array, arrow::utf8());
  if (!is_ascii(static_cast<const arrow::StringArray&>(*texts)) && !texts->ValidateFull().ok()) {
    fail(ErrorKind::InvalidArgument, "the text is not valid UTF-8");
  }
  return texts;
}

ArrayPtr map_bytes(const ArrayPtr& array, const Type& type,
                   const std::function<Value(std::string_view)>& convert) {
  const ArrayPtr plain = cast(array, arrow::binary());
  const auto& bytes = static_cast<const arrow::BinaryArray&>(*plain);
  std::vector<Value> values(bytes.length());
  for (int64_t row = 0; row < bytes.length(); ++row) {
    if (bytes.IsValid(row)) values[row] = convert(bytes.GetView(row));
  }
  return make_array(type, values);
}

ArrayPtr parse_texts(const ArrayPtr& array, const Type& type) {
  return map_bytes(to_text(array), type,
                   [&](std::string_view text) { return parse_value(type, text); });
}

ArrayPtr to_number(const ArrayPtr& array, const ArrowType& target) {
  const auto from = array->type_id();
  const bool to_decimal = arrow::is_decimal(target->id());
  if (arrow::is_integer(from)) {
    // Arrow wants a precision with room for the integer's type, not just for its values.
    return cast(to_decimal ? cast(array, arrow::decimal128(20, 0)) : array, target);
  }
  if (from == arrow::Type::HALF_FLOAT) return to_number(cast(array, arrow::float32()), target);
  if (arrow::is_floating(from)) return cast_reversibly(array, target);
  if (!arrow::is_decimal(from)) return nullptr;
  if (arrow::is_floating(target->id())) {
    const int32_t scale = std::clamp(scale_of(*array->type()), 0, kMaxDecimalPrecision);
    return cast_reversibly(cast(array, arrow::decimal128(kMaxDecimalPrecision, scale)), target);
  }
  return to_decimal ? validated(cast(array, target)) : cast(array, target);
}

const std::string& zone_of(const arrow::DataType& type) {
  return static_cast<const arrow::TimestampType&>(type).timezone();
}

ArrayPtr to_timestamp(const ArrayPtr& array, const ArrowType& target) {
  if (array->type_id() == arrow::Type::DATE32 || array->type_id() == arrow::Type::DATE64) {
    return cast(array, target);
  }
  if (array->type_id() != arrow::Type::TIMESTAMP) return nullptr;
  // In any other zone, the instant and the time on the clock are two answers.
  const std::string& zone = zone_of(*array->type());
  const bool is_utc = zone.empty() || zone == "UTC" || zone == "Etc/UTC" || zone == "+00:00";
  return is_utc || !zone_of(*target).empty() ? cast(array, target) : nullptr;
}

ArrayPtr to_date(const ArrayPtr& array, const ArrowType& target) {
  const auto from = array->type_id();
  if (from == arrow::Type::DATE32 || from == arrow::Type::DATE64) return cast(array, target);
  if (from != arrow::Type::TIMESTAMP || !zone_of(*array->type()).empty()) return nullptr;
  return cast_reversibly(array, target);
}

ArrayPtr wrap_bytes(const ArrayPtr& array, const ArrowType& extension) {
  return arrow::ExtensionType::WrapArray(extension, cast(array, storage_of(extension)));
}

// Looks at each header only: a byte order, then an ISO geometry type.
ArrayPtr to_wkb(const ArrayPtr& array, const ArrowType& target) {
  const ArrayPtr plain = cast(array, arrow::binary());
  for (const auto shape : static_cast<const arrow::BinaryArray&>(*plain)) {
    if (!shape) continue;
    uint32_t code = 0;
    if (shape->size() >= 9 && static_cast<uint8_t>(shape->front()) <= 1) {
      std::memcpy(&code, shape->data() + 1, sizeof code);
      if (shape->front() == 0) code = std::byteswap(code);
    }
    if (code % 1000 < 1 || code % 1000 > 7 || code >= 4000) {
      fail(ErrorKind::InvalidArgument, "the bytes are not well-known binary (ISO WKB)");
    }
  }
  return wrap_bytes(plain, target);
}

ArrayPtr variants_from_json(const ArrayPtr& array, const ArrowType& target) {
  const ArrayPtr texts = to_text(array);
  arrow::BinaryBuilder metadata;
  arrow::BinaryBuilder values;
  arrow::TypedBufferBuilder<bool> validity;
  for (const auto text : static_cast<const arrow::StringArray&>(*texts)) {
    const Variant variant = text ? variant_from_json(*text) : Variant{};
    throw_if_failed(metadata.Append(variant.metadata));
    throw_if_failed(values.Append(variant.value));
    throw_if_failed(validity.Append(text.has_value()));
  }
  const arrow::ArrayVector parts = {value_or_throw(metadata.Finish()),
                                    value_or_throw(values.Finish())};
  return arrow::ExtensionType::WrapArray(
      target, std::make_shared<arrow::StructArray>(storage_of(target), texts->length(), parts,
                                                   value_or_throw(validity.Finish())));
}

ArrayPtr to_variant(const ArrayPtr& array, const ArrowType& target) {
  if (is_text(array->type_id())) return variants_from_json(array, target);
  if (array->type_id() != arrow::Type::STRUCT || array->num_fields() != 2) return nullptr;
  const auto& given = static_cast<const arrow::StructArray&>(*array);
  arrow::ArrayDataVector parts;
  for (const char* name : {"metadata", "value"}) {
    const int index = given.struct_type()->GetFieldIndex(name);
    if (index < 0 || !is_bytes(given.field(index)->type_id())) return nullptr;
    if (child_of(given, index)->null_count() > given.null_count()) {
      fail(ErrorKind::InvalidArgument, "a variant lacks its {}", name);
    }
    parts.push_back(
        cast(arrow::MakeArray(given.data()->child_data[index]), arrow::binary())->data());
  }
  const auto data = given.data()->Copy();
  data->type = target;
  data->child_data = std::move(parts);
  return arrow::MakeArray(data);
}

}  // namespace

ArrayPtr convert_primitive(const ArrayPtr& array, const Type& type, const ArrowType& target) {
  const ArrayPtr storage = storage_of(array);
  const auto from = storage->type_id();
  switch (type.kind) {
    case TypeKind::Boolean:
      return from == arrow::Type::BOOL || is_extension(*array, "arrow.bool8")
                 ? cast(storage, target)
                 : nullptr;
    case TypeKind::Int:
    case TypeKind::Long:
    case TypeKind::Float:
    case TypeKind::Double: return to_number(storage, target);
    case TypeKind::Decimal:
      return is_text(from) ? parse_texts(storage, type) : to_number(storage, target);
    case TypeKind::Date:
      return is_text(from) ? parse_texts(storage, type) : to_date(storage, target);
    case TypeKind::Time:
      if (is_text(from)) return parse_texts(storage, type);
      return arrow::is_time(from) ? validated(cast(storage, target)) : nullptr;
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs:
      return is_text(from) ? parse_texts(storage, type) : to_timestamp(storage, target);
    case TypeKind::String:
      if (is_extension(*array, "arrow.uuid")) return map_bytes(storage, type, format_uuid);
      return is_bytes(from) ? to_text(storage) : nullptr;
    case TypeKind::Uuid:
      if (is_text(from)) return parse_texts(storage, type);
      return is_bytes(from) ? wrap_bytes(storage, target) : nullptr;
    case TypeKind::Fixed:
    case TypeKind::Binary: return is_bytes(from) ? cast(storage, target) : nullptr;
    case TypeKind::Geometry:
    case TypeKind::Geography: return is_bytes(from) ? to_wkb(storage, target) : nullptr;
    case TypeKind::Variant: return to_variant(storage, target);
    case TypeKind::Unknown:
    case TypeKind::Struct:
    case TypeKind::List:
    case TypeKind::Map: break;
  }
  return nullptr;
}

}  // namespace bergy
