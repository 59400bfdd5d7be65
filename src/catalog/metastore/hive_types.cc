#include "catalog/metastore/hive_types.h"

#include "base/error.h"
#include "base/properties.h"

namespace bergy {
namespace {

constexpr int kDeepest = 100;

// At the commas outside brackets.
std::vector<std::string_view> arguments_of(std::string_view text) {
  std::vector<std::string_view> arguments;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '<' || text[at] == '(') -
             static_cast<int>(text[at] == '>' || text[at] == ')');
    if (text[at] != ',' || depth != 0) continue;
    arguments.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  arguments.push_back(text.substr(start));
  return arguments;
}

Type parse_primitive(const std::string& text) {
  static const Properties kOtherNames = {
      {"tinyint", "int"}, {"smallint", "int"},   {"integer", "int"},  {"bigint", "long"},
      {"char", "string"}, {"varchar", "string"}, {"void", "unknown"}, {"timestamp", "timestamptz"}};
  if (text == "decimal") return decimal_type(10, 0);
  try {
    return parse_primitive_type(text_property(kOtherNames, text.substr(0, text.find('(')), text));
  } catch (const Error&) {
    fail(ErrorKind::Unsupported, "Iceberg has no type for Hive's {}", text);
  }
}

Type parse(std::string_view text, int depth) {
  text = trim(text);
  const size_t open = text.find('<');
  if (open == std::string_view::npos || !text.ends_with('>') || depth > kDeepest) {
    return parse_primitive(to_lower(text));
  }
  const std::string kind = to_lower(text.substr(0, open));
  const auto parts = arguments_of(text.substr(open + 1, text.size() - open - 2));
  if (kind == "array" && parts.size() == 1) return list_type(parse(parts[0], depth + 1));
  if (kind == "map" && parts.size() == 2) {
    return map_type(parse(parts[0], depth + 1), parse(parts[1], depth + 1));
  }
  if (kind != "struct") return parse_primitive(std::string(text));
  std::vector<Field> fields;
  for (const std::string_view part : parts) {
    std::string name(trim(part.substr(0, part.find(':'))));
    std::erase(name, '`');
    fields.push_back({.name = name, .type = parse(part.substr(part.find(':') + 1), depth + 1)});
  }
  return struct_type(std::move(fields));
}

}  // namespace

std::string to_hive_type(const Type& type) {
  using enum TypeKind;
  std::vector<std::string> parts;
  for (const Field& field : type.fields) {
    parts.push_back((type.kind == Struct ? field.name + ':' : "") + to_hive_type(field.type));
  }
  switch (type.kind) {
    case Boolean:
    case Int:
    case Float:
    case Double:
    case Date: return to_string(type);
    case Long: return "bigint";
    case Decimal: return format_text("decimal({},{})", type.precision, type.scale);
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs: return "timestamp";
    case Time:
    case String:
    case Uuid:
    case Unknown: return "string";
    case Fixed:
    case Binary:
    case Variant:
    case Geometry:
    case Geography: return "binary";
    case Struct: return format_text("struct<{}>", join(parts, ","));
    case List: return format_text("array<{}>", join(parts, ","));
    case Map: return format_text("map<{}>", join(parts, ","));
  }
  std::unreachable();
}

Type parse_hive_type(std::string_view text) { return parse(text, 0); }

}  // namespace bergy
