#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "format/json_parts.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using Values = std::vector<Value>;

template <typename Floating>
Value read_floating(const Json& json) {
  Floating number = 0;
  const auto [end, error] = std::from_chars(json.token.begin(), json.token.end(), number);
  if (json.kind != Json::Kind::Number || error != std::errc()) json.refuse("a number in range");
  return static_cast<double>(number);
}

Value read_bytes(const Json& json, const Type& type) {
  std::optional<std::string> bytes = from_hex(json.view());
  if (!bytes || (type.kind == TypeKind::Fixed && std::ssize(*bytes) != type.length)) {
    json.refuse(format_text("a {} value in hexadecimal", to_string(type)));
  }
  return *std::move(bytes);
}

Value read_struct(const Json& json, const Type& type) {
  Values values;
  for (const Field& field : type.fields) {
    const Json* member = json.find(std::to_string(field.id));
    values.push_back(member != nullptr ? read_value(*member, field.type) : Value());
  }
  return values;
}

Value read_map(const Json& json, const Type& type) {
  const std::span<const Json> keys = json["keys"].items();
  const std::span<const Json> values = json["values"].items();
  if (keys.size() != values.size()) json.refuse("a map with a value for each key");
  Values entries;
  for (size_t i = 0; i < keys.size(); ++i) {
    entries.push_back(read_value(keys[i], type.fields[0].type));
    entries.push_back(read_value(values[i], type.fields[1].type));
  }
  return entries;
}

template <typename Physical>
const Physical& as(const Type& type, const Value& value) {
  if (const auto* held = std::get_if<Physical>(&value)) return *held;
  fail(ErrorKind::InvalidArgument, "a default is not of its column's type, {}", to_string(type));
}

template <typename Floating>
void write_floating(JsonWriter& out, Floating number) {
  if (!std::isfinite(number)) {
    fail(ErrorKind::InvalidArgument,
         "a default cannot be NaN or infinite: JSON has no such number");
  }
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  // Java refuses a number that looks like an integer.
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  out.raw(text);
}

// Leaves out null fields, as Java does.
void write_struct(JsonWriter& out, const Type& type, const Values& values) {
  out.object([&] {
    for (size_t i = 0; i < std::min(values.size(), type.fields.size()); ++i) {
      if (values[i].is_null()) continue;
      write_value(out.key(std::to_string(type.fields[i].id)), type.fields[i].type, values[i]);
    }
  });
}

void write_list(JsonWriter& out, const Type& element, const Values& values) {
  out.array(values, [&](JsonWriter&, const Value& value) { write_value(out, element, value); });
}

void write_map(JsonWriter& out, const Type& type, const Values& entries) {
  Values keys;
  Values values;
  for (size_t i = 0; i + 1 < entries.size(); i += 2) {
    keys.push_back(entries[i]);
    values.push_back(entries[i + 1]);
  }
  out.object([&] {
    write_list(out.key("keys"), type.fields[0].type, keys);
    write_list(out.key("values"), type.fields[1].type, values);
  });
}

}  // namespace

Value read_value(const Json& json, const Type& type) {
  if (json.kind == Json::Kind::Null) return {};
  switch (type.kind) {
    case TypeKind::Boolean: return json.boolean();
    case TypeKind::Int: return int64_t{json.int32()};
    case TypeKind::Long: return json.int64();
    case TypeKind::Float: return read_floating<float>(json);
    case TypeKind::Double: return read_floating<double>(json);
    case TypeKind::String: return json.text();
    case TypeKind::Fixed:
    case TypeKind::Binary: return read_bytes(json, type);
    case TypeKind::Decimal:
    case TypeKind::Date:
    case TypeKind::Time:
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs:
    case TypeKind::Uuid: try { return parse_value(type, json.view());
      } catch (const Error&) {
        json.refuse(format_text("a {} as a string", to_string(type)));
      }
    case TypeKind::Struct: return read_struct(json, type);
    case TypeKind::List:
      return json.map([&](const Json& item) { return read_value(item, type.fields[0].type); });
    case TypeKind::Map: return read_map(json, type);
    case TypeKind::Unknown:
    case TypeKind::Variant:
    case TypeKind::Geometry:
    case TypeKind::Geography: break;
  }
  json.refuse(format_text("null for the type {}", to_string(type)));
}

void write_value(JsonWriter& out, const Type& type, const Value& value) {
  if (value.is_null()) return out.raw("null");
  switch (type.kind) {
    case TypeKind::Boolean: return out.value(as<bool>(type, value));
    case TypeKind::Int:
    case TypeKind::Long: return out.value(as<int64_t>(type, value));
    case TypeKind::Float: return write_floating(out, static_cast<float>(as<double>(type, value)));
    case TypeKind::Double: return write_floating(out, as<double>(type, value));
    case TypeKind::String: return out.value(as<std::string>(type, value));
    case TypeKind::Fixed:
    case TypeKind::Binary: return out.value(to_hex(as<std::string>(type, value)));
    case TypeKind::Decimal:
    case TypeKind::Date:
    case TypeKind::Time:
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs:
    case TypeKind::Uuid: return out.value(format_value(type, value));
    case TypeKind::Struct: return write_struct(out, type, as<Values>(type, value));
    case TypeKind::List: return write_list(out, type.fields[0].type, as<Values>(type, value));
    case TypeKind::Map: return write_map(out, type, as<Values>(type, value));
    case TypeKind::Unknown:
    case TypeKind::Variant:
    case TypeKind::Geometry:
    case TypeKind::Geography: break;
  }
  fail(ErrorKind::InvalidArgument, "a column of type {} can have no default", to_string(type));
}

}  // namespace bergy
