#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bergy::avro {

enum class Kind : uint8_t {
  Null,
  Boolean,
  Int,
  Long,
  Float,
  Double,
  Bytes,
  String,
  Fixed,
  Enum,
  Record,
  Array,
  Map,
  Union,
};

std::string_view to_string(Kind kind);

struct Member;

// An Avro schema, with references to named types replaced by what they name.
struct Node {
  Kind kind = Kind::Null;
  std::string name;          // Record, fixed and enum.
  std::string logical_type;  // "date", "decimal", "timestamp-micros", "uuid", "map", "variant"...
  int32_t size = 0;          // Fixed.
  int32_t precision = 0;     // Decimal.
  int32_t scale = 0;         // Decimal.
  std::optional<bool> adjust_to_utc;  // Timestamps.
  std::vector<std::string> symbols;   // Enum.
  // A record's fields; an array's "element"; a map's "key" and "value"; a union's branches.
  std::vector<Member> members;

  // The branch beside null in an optional; any other node itself.
  const Node& non_null() const;
  // Null, or a union that has it.
  bool is_nullable() const;
  // The node whose two members are the key and the value, be this Avro's own map or an array of
  // pairs with the logical type "map". Null for anything else. Both forms have the same encoding.
  const Node* map_entry() const;

  bool operator==(const Node& other) const;
};

struct Member {
  std::string name;
  std::optional<int32_t> id;  // Iceberg's field id.
  Node type;
  std::string iceberg_name;  // The name before it was sanitised, if that changed it.
  std::string doc;

  const std::string& original_name() const { return iceberg_name.empty() ? name : iceberg_name; }
  bool operator==(const Member& other) const;
};

// Throws `Corrupt`, or `Unsupported` for a recursive schema. Takes names of any characters.
Node parse_schema(std::string_view json);
// Nullable fields get the default null.
std::string to_json(const Node& schema);

}  // namespace bergy::avro
