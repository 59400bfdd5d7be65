#include "format/type.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "format/decimal.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using enum TypeKind;

// In the order of `TypeKind`.
constexpr std::array<std::string_view, std::to_underlying(Map) + 1> kNames = {
    "unknown",        "boolean",   "int",    "long",      "float",       "double",
    "decimal",        "date",      "time",   "timestamp", "timestamptz", "timestamp_ns",
    "timestamptz_ns", "string",    "uuid",   "fixed",     "binary",      "variant",
    "geometry",       "geography", "struct", "list",      "map"};
constexpr std::array<std::string_view, 5> kEdgeAlgorithms = {"spherical", "vincenty", "thomas",
                                                             "andoyer", "karney"};

[[noreturn]] void refuse_type(std::string_view text) {
  const std::vector<std::string> names(kNames.begin(), kNames.begin() + std::to_underlying(Struct));
  const bool is_bare_name = std::ranges::contains(names, text);
  throw Error(ErrorKind::InvalidArgument, format_text("'{}' is not a type", text),
              {.hint = is_bare_name ? "Give its size, as in decimal(9, 2) or fixed[16]."
                                    : suggest_nearest(text, names)});
}

int32_t parse_size(std::string_view number, std::string_view text) {
  const auto size = parse_integer(trim(number));
  if (!size || !std::in_range<int32_t>(*size)) refuse_type(text);
  return static_cast<int32_t>(*size);
}

Type spatial_type(TypeKind kind, std::string_view arguments, std::string_view text) {
  Type type{.kind = kind};
  if (const size_t comma = arguments.rfind(','); kind == Geography && comma != arguments.npos) {
    const std::string algorithm = to_lower(trim(arguments.substr(comma + 1)));
    if (!std::ranges::contains(kEdgeAlgorithms, algorithm)) refuse_type(text);
    if (algorithm != kEdgeAlgorithms.front()) type.algorithm = algorithm;
    arguments = arguments.substr(0, comma);
  }
  if (!equals_ignoring_case(trim(arguments), kDefaultCrs)) type.crs = trim(arguments);
  return type;
}

}  // namespace

bool Type::operator==(const Type& other) const = default;
bool Field::operator==(const Field& other) const = default;

Type decimal_type(int32_t precision, int32_t scale) {
  if (precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) {
    fail(
        ErrorKind::InvalidArgument,
        "decimal({}, {}) is not a type: the precision is 1 to 38, and the scale 0 to the precision",
        precision, scale);
  }
  return {.kind = Decimal, .precision = precision, .scale = scale};
}

Type fixed_type(int32_t length) {
  if (length < 1) {
    fail(ErrorKind::InvalidArgument, "fixed[{}] is not a type: the length is at least 1", length);
  }
  return {.kind = Fixed, .length = length};
}

Type struct_type(std::vector<Field> fields) {
  return {.kind = Struct, .fields = std::move(fields)};
}

Type list_type(Type element, bool element_required, int32_t element_id) {
  Type list{.kind = List};
  list.fields.push_back({element_id, "element", std::move(element), element_required});
  return list;
}

Type map_type(Type key, Type value, bool value_required, int32_t key_id, int32_t value_id) {
  Type map{.kind = Map};
  map.fields.push_back({key_id, "key", std::move(key), true});
  map.fields.push_back({value_id, "value", std::move(value), value_required});
  return map;
}

Type parse_primitive_type(std::string_view text) {
  text = trim(text);
  const size_t open = text.find_first_of("([");
  const auto name = std::ranges::find(kNames, to_lower(trim(text.substr(0, open))));
  if (name >= kNames.begin() + std::to_underlying(Struct)) refuse_type(text);
  const auto kind = static_cast<TypeKind>(name - kNames.begin());
  if (open == text.npos) {
    if (kind == Decimal || kind == Fixed) refuse_type(text);
    return {.kind = kind};
  }
  if (text.back() != (text[open] == '(' ? ')' : ']')) refuse_type(text);
  const std::string_view arguments = text.substr(open + 1, text.size() - open - 2);
  if (kind == Fixed) return fixed_type(parse_size(arguments, text));
  if (kind == Geometry || kind == Geography) return spatial_type(kind, arguments, text);
  const std::vector<std::string> sizes = split(arguments, ',');
  if (kind != Decimal || sizes.size() != 2) refuse_type(text);
  return decimal_type(parse_size(sizes[0], text), parse_size(sizes[1], text));
}

std::string to_string(const Type& type) {
  const std::string_view name = kNames[std::to_underlying(type.kind)];
  if (type.is_nested()) {
    std::vector<std::string> parts;
    for (const Field& field : type.fields) {
      parts.push_back((type.kind == Struct ? field.name + ": " : "") + to_string(field.type));
    }
    return format_text("{}<{}>", name, join(parts, ", "));
  }
  if (type.kind == Decimal) return format_text("decimal({}, {})", type.precision, type.scale);
  if (type.kind == Fixed) return format_text("fixed[{}]", type.length);
  if (type.crs.empty() && type.algorithm.empty()) return std::string(name);
  if (type.kind == Geometry) return format_text("geometry({})", type.crs);
  return format_text("geography({}, {})", type.crs.empty() ? kDefaultCrs : type.crs,
                     type.algorithm.empty() ? kEdgeAlgorithms.front() : type.algorithm);
}

int first_format_version(TypeKind kind) {
  constexpr std::array kAddedInVersion3 = {Unknown, TimestampNs, TimestampTzNs,
                                           Variant, Geometry,    Geography};
  return std::ranges::contains(kAddedInVersion3, kind) ? 3 : 1;
}

bool can_promote(const Type& from, const Type& to, int format_version) {
  if (from == to) return true;
  if (from.kind == Int) return to.kind == Long;
  if (from.kind == Float) return to.kind == Double;
  if (from.kind == Decimal) {
    return to.kind == Decimal && to.scale == from.scale && to.precision > from.precision;
  }
  if (format_version < 3) return false;
  if (from.kind == Date) return to.kind == Timestamp || to.kind == TimestampNs;
  return from.kind == Unknown;
}

Value promote(const Value& value, const Type& from, const Type& to) {
  return from.kind == Date && to.kind != Date ? convert_value(value, from, to) : value;
}

}  // namespace bergy
