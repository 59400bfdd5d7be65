#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/value.h"

namespace bergy {

enum class TypeKind : uint8_t {
  Unknown,
  Boolean,
  Int,
  Long,
  Float,
  Double,
  Decimal,
  Date,
  Time,
  Timestamp,
  TimestampTz,
  TimestampNs,
  TimestampTzNs,
  String,
  Uuid,
  Fixed,
  Binary,
  Variant,
  Geometry,
  Geography,
  Struct,
  List,
  Map,
};

inline constexpr std::string_view kDefaultCrs = "OGC:CRS84";

struct Field;

struct Type {
  TypeKind kind = TypeKind::Unknown;
  int32_t precision = 0;  // Decimal.
  int32_t scale = 0;      // Decimal.
  int32_t length = 0;     // Fixed.
  std::string crs;        // Geometry and geography. Empty is `kDefaultCrs`.
  std::string algorithm;  // Geography. Empty is the default, spherical.
  // A struct's fields; a list's "element"; a map's "key" and "value".
  std::vector<Field> fields;

  bool is_nested() const { return kind >= TypeKind::Struct; }
  bool is_floating() const { return kind == TypeKind::Float || kind == TypeKind::Double; }
  bool operator==(const Type& other) const;
};

struct Field {
  int32_t id = 0;
  std::string name;
  Type type;
  bool required = false;
  std::string doc;
  Value initial_default;  // What rows written before the field existed hold.
  Value write_default;    // What a write that leaves the field out stores.

  bool operator==(const Field& other) const;
};

// These two check their limits.
Type decimal_type(int32_t precision, int32_t scale);
Type fixed_type(int32_t length);

// Ids of nested fields may stay 0 in a type that is given to a table: it assigns its own.
Type struct_type(std::vector<Field> fields);
Type list_type(Type element, bool element_required = false, int32_t element_id = 0);
Type map_type(Type key, Type value, bool value_required = false, int32_t key_id = 0,
              int32_t value_id = 0);

// A type that is not nested, in the specification's spelling: "long", "decimal(9, 2)", "fixed[16]".
Type parse_primitive_type(std::string_view text);
// The same spelling, and for nested types "struct<a: int, b: list<string>>".
std::string to_string(const Type& type);

// The first format version that has `kind`.
int first_format_version(TypeKind kind);
// Whether a column of type `from` may become `to` without rewriting data. Not for nested types.
bool can_promote(const Type& from, const Type& to, int format_version);
// `value` after such a promotion. Only dates change.
Value promote(const Value& value, const Type& from, const Type& to);

}  // namespace bergy
