#include "avro/iceberg_types.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/error.h"
#include "format/decimal.h"

namespace bergy::avro {
namespace {

// Java keeps every letter of Unicode. These are the common alphabets; escaping a letter outside
// them is harmless, since fields are matched by id.
bool is_letter(char32_t c) {
  static constexpr std::array<std::pair<char32_t, char32_t>, 16> kLetters = {{
      {'A', 'Z'},
      {'a', 'z'},
      {0xC0, 0xD6},
      {0xD8, 0xF6},
      {0xF8, 0x2C1},
      {0x38E, 0x3A1},
      {0x3A3, 0x3F5},
      {0x3F7, 0x481},
      {0x48A, 0x52F},
      {0x5D0, 0x5EA},
      {0x620, 0x64A},
      {0x1E00, 0x1F15},
      {0x3041, 0x3096},
      {0x30A1, 0x30FA},
      {0x4E00, 0x9FA5},
      {0xAC00, 0xD7A3},
  }};
  return std::ranges::any_of(kLetters,
                             [c](auto range) { return c >= range.first && c <= range.second; });
}

// The first character of UTF-8 `text`, and its size. A stray byte is a replacement character.
std::pair<char32_t, size_t> first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) return {lead, 1};
  if (size == 1 || size > std::min<size_t>(text.size(), 4)) return {0xFFFD, 1};
  char32_t c = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1))
    c = (c << 6) | (static_cast<uint8_t>(byte) & 0x3FU);
  return {c, size};
}

int32_t decimal_size(int32_t precision) {
  const Int128 limit = power_of_ten(precision);
  int32_t size = 1;
  while (size < 16 && (Int128{1} << ((8 * size) - 1)) < limit) ++size;
  return size;
}

Node timestamp(const char* logical_type, bool utc) {
  return {.kind = Kind::Long, .logical_type = logical_type, .adjust_to_utc = utc};
}

Node node_of(const Field& field);

Member member_of(const Field& field) {
  Member member{
      .name = sanitize_name(field.name), .id = field.id, .type = node_of(field), .doc = field.doc};
  if (member.name != field.name) member.iceberg_name = field.name;
  if (!field.required && member.type.kind != Kind::Null) {
    Node optional{.kind = Kind::Union, .members = {{}}};
    optional.members.push_back({.type = std::move(member.type)});
    member.type = std::move(optional);
  }
  return member;
}

Node map_node(const Field& key, const Field& value) {
  Node entry{.kind = Kind::Map, .members = {member_of(key), member_of(value)}};
  if (key.type.kind == TypeKind::String) return entry;
  entry.kind = Kind::Record;
  entry.name = format_text("k{}_v{}", key.id, value.id);
  return {.kind = Kind::Array,
          .logical_type = "map",
          .members = {{.name = "element", .type = std::move(entry)}}};
}

Node node_of(const Field& field) {
  const Type& type = field.type;
  switch (type.kind) {
    case TypeKind::Unknown: return {.kind = Kind::Null};
    case TypeKind::Boolean: return {.kind = Kind::Boolean};
    case TypeKind::Int: return {.kind = Kind::Int};
    case TypeKind::Long: return {.kind = Kind::Long};
    case TypeKind::Float: return {.kind = Kind::Float};
    case TypeKind::Double: return {.kind = Kind::Double};
    case TypeKind::Decimal:
      return {.kind = Kind::Fixed,
              .name = format_text("decimal_{}_{}", type.precision, type.scale),
              .logical_type = "decimal",
              .size = decimal_size(type.precision),
              .precision = type.precision,
              .scale = type.scale};
    case TypeKind::Date: return {.kind = Kind::Int, .logical_type = "date"};
    case TypeKind::Time: return {.kind = Kind::Long, .logical_type = "time-micros"};
    case TypeKind::Timestamp: return timestamp("timestamp-micros", false);
    case TypeKind::TimestampTz: return timestamp("timestamp-micros", true);
    case TypeKind::TimestampNs: return timestamp("timestamp-nanos", false);
    case TypeKind::TimestampTzNs: return timestamp("timestamp-nanos", true);
    case TypeKind::String: return {.kind = Kind::String};
    case TypeKind::Uuid:
      return {.kind = Kind::Fixed, .name = "uuid_fixed", .logical_type = "uuid", .size = 16};
    case TypeKind::Fixed:
      return {
          .kind = Kind::Fixed, .name = format_text("fixed_{}", type.length), .size = type.length};
    case TypeKind::Binary:
    case TypeKind::Geometry:
    case TypeKind::Geography: return {.kind = Kind::Bytes};
    case TypeKind::Variant:
      return {.kind = Kind::Record,
              .name = format_text("r{}", field.id),
              .logical_type = "variant",
              .members = {{.name = "metadata", .type = {.kind = Kind::Bytes}},
                          {.name = "value", .type = {.kind = Kind::Bytes}}}};
    case TypeKind::Struct: return to_avro(type.fields, format_text("r{}", field.id));
    case TypeKind::List: return {.kind = Kind::Array, .members = {member_of(type.fields.at(0))}};
    case TypeKind::Map: return map_node(type.fields.at(0), type.fields.at(1));
  }
  std::unreachable();
}

Type nested_type(TypeKind kind, const Node& node) {
  Type type{.kind = kind};
  for (const Member& member : node.members) {
    type.fields.push_back({.id = member.id.value_or(0),
                           .name = member.original_name(),
                           .type = to_iceberg(member.type),
                           .required = !member.type.is_nullable(),
                           .doc = member.doc});
  }
  if (kind == TypeKind::Map) {
    type.fields[0].name = "key";
    type.fields[1].name = "value";
  }
  return type;
}

TypeKind integer_kind(const Node& node) {
  const std::string_view logical = node.logical_type;
  if (logical == "date") return TypeKind::Date;
  if (logical == "time-millis" || logical == "time-micros") return TypeKind::Time;
  if (logical.starts_with("timestamp-") || logical.starts_with("local-timestamp-")) {
    const bool utc = node.adjust_to_utc.value_or(false);
    if (logical.ends_with("nanos")) return utc ? TypeKind::TimestampTzNs : TypeKind::TimestampNs;
    return utc ? TypeKind::TimestampTz : TypeKind::Timestamp;
  }
  return node.kind == Kind::Int ? TypeKind::Int : TypeKind::Long;
}

}  // namespace

std::string sanitize_name(std::string_view name) {
  std::string out;
  const auto escape = [&](uint32_t unit) { out += format_text("_x{:X}", unit); };
  while (!name.empty()) {
    const auto [c, size] = first_character(name);
    const bool digit = c >= '0' && c <= '9';
    if (digit && out.empty()) out += '_';
    if (digit || c == '_' || is_letter(c)) {
      out += name.substr(0, size);
    } else if (c < 0x10000) {
      escape(c);
    } else {  // Java sees a pair of surrogates.
      escape(0xD800 + ((c - 0x10000) >> 10));
      escape(0xDC00 + (c & 0x3FF));
    }
    name.remove_prefix(size);
  }
  return out.empty() ? "_" : out;
}

Node to_avro(std::span<const Field> fields, std::string record_name) {
  Node record{.kind = Kind::Record, .name = std::move(record_name)};
  std::set<std::string> names;
  for (const Field& field : fields) names.insert(field.name);
  for (const Field& field : fields) {
    Member& member = record.members.emplace_back(member_of(field));
    // A sanitised name may be one that another field has.
    while (member.name != field.name && !names.insert(member.name).second) member.name += '_';
  }
  return record;
}

Type to_iceberg(const Node& node) {
  switch (node.kind) {
    case Kind::Null: return {.kind = TypeKind::Unknown};
    case Kind::Boolean: return {.kind = TypeKind::Boolean};
    case Kind::Int:
    case Kind::Long: return {.kind = integer_kind(node)};
    case Kind::Float: return {.kind = TypeKind::Float};
    case Kind::Double: return {.kind = TypeKind::Double};
    case Kind::String:
      return {.kind = node.logical_type == "uuid" ? TypeKind::Uuid : TypeKind::String};
    case Kind::Enum: return {.kind = TypeKind::String};
    case Kind::Bytes:
    case Kind::Fixed:
      if (node.logical_type == "decimal") return decimal_type(node.precision, node.scale);
      if (node.kind == Kind::Bytes) return {.kind = TypeKind::Binary};
      if (node.logical_type == "uuid" && node.size == 16) return {.kind = TypeKind::Uuid};
      return fixed_type(node.size);
    case Kind::Record:
      if (node.logical_type == "variant") return {.kind = TypeKind::Variant};
      return nested_type(TypeKind::Struct, node);
    case Kind::Array:
    case Kind::Map:
      if (const Node* entry = node.map_entry()) return nested_type(TypeKind::Map, *entry);
      return nested_type(TypeKind::List, node);
    case Kind::Union:
      if (&node.non_null() != &node) return to_iceberg(node.non_null());
      break;
  }
  fail(ErrorKind::Unsupported, "an Avro union of several types has no Iceberg type");
}

}  // namespace bergy::avro
