#include "format/value_codec.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/uuid.h"
#include "format/calendar.h"
#include "format/decimal.h"
#include "format/variant.h"

namespace bergy {
namespace {

using enum TypeKind;

static_assert(std::endian::native == std::endian::little);

template <typename Number>
std::string store(Number number) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

template <typename Number>
Number load(std::string_view bytes) {
  Number number;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

// Big-endian two's complement, in as few bytes as hold the sign.
std::string encode_decimal(Int128 unscaled) {
  size_t size = 1;
  for (Int128 rest = unscaled >> 7; rest != 0 && rest != -1; rest >>= 8) ++size;
  std::string bytes(size, '\0');
  for (size_t i = size; i-- > 0; unscaled >>= 8) bytes[i] = static_cast<char>(unscaled);
  return bytes;
}

ValueView decode_decimal(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(Int128)) return {};
  Int128 unscaled = static_cast<signed char>(bytes.front()) < 0 ? -1 : 0;
  for (const unsigned char byte : bytes) unscaled = (unscaled << 8) | byte;
  return unscaled;
}

ValueView decode_promoted_date(TypeKind kind, std::string_view bytes) {
  int64_t units = 0;
  const int64_t days = load<int32_t>(bytes);
  if (__builtin_mul_overflow(days, kNanosPerDay / nanos_per_unit(kind), &units)) return {};
  return units;
}

std::string format_floating(TypeKind kind, double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const std::string text =
      kind == Float ? format_text("{}", static_cast<float>(number)) : format_text("{}", number);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string format_nested(const Type& type, const std::vector<Value>& items) {
  if (type.kind == TypeKind::Variant && items.size() == 2) {
    return variant_to_json(std::get<std::string>(items[0]), std::get<std::string>(items[1]));
  }
  std::string text;
  for (size_t i = 0; i < items.size() && !type.fields.empty(); ++i) {
    const Field& field = type.fields[i % type.fields.size()];
    if (i > 0) text += type.kind == Map && i % 2 == 1 ? ": " : ", ";
    if (type.kind == Struct) text += field.name + ": ";
    text += format_value(field.type, items[i]);
  }
  return type.kind == List ? '[' + text + ']' : '{' + text + '}';
}

}  // namespace

std::string encode_value(const Type& type, const ValueView& value) {
  return std::visit(
      Overloaded{
          [](std::monostate) -> std::string {
            fail(ErrorKind::InvalidArgument, "Null has no binary form");
          },
          [](bool flag) { return store(flag); },
          [&](int64_t number) {
            return type.kind == Int || type.kind == Date ? store(static_cast<int32_t>(number))
                                                         : store(number);
          },
          [&](double number) {
            return type.kind == Float ? store(static_cast<float>(number)) : store(number);
          },
          [](Int128 unscaled) { return encode_decimal(unscaled); },
          [](std::string_view bytes) { return std::string(bytes); },
      },
      value);
}

ValueView decode_value(const Type& type, std::string_view bytes) noexcept {
  const size_t size = bytes.size();
  switch (type.kind) {
    case Boolean:
      if (size == 1) return bytes.front() != 0;
      break;
    case Long:
      if (size == 8) return load<int64_t>(bytes);
      [[fallthrough]];
    case Int:
    case Date:
      if (size == 4) return int64_t{load<int32_t>(bytes)};
      break;
    case Double:
      if (size == 8) return load<double>(bytes);
      [[fallthrough]];
    case Float:
      if (size == 4) return double{load<float>(bytes)};
      break;
    case Timestamp:
    case TimestampNs:
      if (size == 4) return decode_promoted_date(type.kind, bytes);
      [[fallthrough]];
    case Time:
    case TimestampTz:
    case TimestampTzNs:
      if (size == 8) return load<int64_t>(bytes);
      break;
    case Decimal: return decode_decimal(bytes);
    case Uuid:
      if (size == 16) return bytes;
      break;
    // The bounds of a fixed column may be cut short.
    case String:
    case Fixed:
    case Binary:
    case Geometry:
    case Geography: return bytes;
    case Unknown:
    case TypeKind::Variant:
    case Struct:
    case List:
    case Map: break;
  }
  return {};
}

std::string format_value(const Type& type, const Value& value) {
  return std::visit(
      Overloaded{
          [](std::monostate) -> std::string { return "null"; },
          [](bool flag) -> std::string { return flag ? "true" : "false"; },
          [&](int64_t number) {
            const bool is_temporal = type.kind == Time || is_date_or_timestamp(type.kind);
            return is_temporal ? format_temporal(type.kind, number) : std::to_string(number);
          },
          [&](double number) { return format_floating(type.kind, number); },
          [&](Int128 unscaled) { return format_decimal(unscaled, type.scale); },
          [&](const std::string& bytes) {
            if (type.kind == String) return bytes;
            return type.kind == Uuid ? format_uuid(bytes) : to_hex(bytes);
          },
          [&](const std::vector<Value>& items) { return format_nested(type, items); },
      },
      value);
}

}  // namespace bergy
