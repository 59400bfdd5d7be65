#include "avro/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/uuid.h"
#include "format/calendar.h"

namespace bergy::avro {
namespace {

__extension__ using UInt128 = unsigned __int128;

[[noreturn]] void cannot_read(const Node& node, const Type& type) {
  fail(ErrorKind::Corrupt, "an Avro {} cannot be read as {}", to_string(node.kind),
       to_string(type));
}

int64_t scaled(int64_t value, int64_t factor) {
  if (__builtin_mul_overflow(value, factor, &value)) {
    fail(ErrorKind::Corrupt, "a stored date or time is beyond the range of its column's type");
  }
  return value;
}

// How many nanoseconds the stored unit of a time or timestamp has, or else `assumed`.
int64_t nanos_per_unit(const Node& node, int64_t assumed) {
  const std::string_view logical = node.logical_type;
  if (logical.ends_with("-micros")) return 1000;
  if (logical.ends_with("-nanos")) return 1;
  if (logical.ends_with("-millis")) return 1'000'000;
  return node.kind == Kind::Int ? kNanosPerDay : assumed;
}

int64_t read_time(Decoder& decoder, const Node& node, const Type& type, int64_t unit) {
  const int64_t stored_unit = nanos_per_unit(node, unit);
  if (stored_unit == unit) return decoder.read_long();
  if (stored_unit < unit) cannot_read(node, type);
  return scaled(decoder.read_long(), stored_unit / unit);
}

Int128 decode_decimal(std::string_view bytes) {
  const bool negative = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0;
  Int128 value = negative ? -1 : 0;
  for (const char byte : bytes) {
    if ((value >> 119) != (negative ? -1 : 0)) {
      fail(ErrorKind::Corrupt, "a stored decimal has more than 38 digits");
    }
    value = (value << 8) | static_cast<uint8_t>(byte);
  }
  return value;
}

std::string_view read_raw(Decoder& decoder, const Node& node, const Type& type) {
  if (node.kind == Kind::Bytes || node.kind == Kind::String) return decoder.read_bytes();
  if (node.kind == Kind::Fixed) return decoder.read_fixed(node.size);
  if (node.kind != Kind::Enum) cannot_read(node, type);
  const auto index = static_cast<size_t>(decoder.read_long());
  if (index >= node.symbols.size()) fail(ErrorKind::Corrupt, "an Avro enum has no such symbol");
  return node.symbols[index];
}

std::string_view read_sized(Decoder& decoder, const Node& node, const Type& type, size_t size) {
  std::string_view bytes = read_raw(decoder, node, type);
  if (type.kind == TypeKind::Uuid && node.kind == Kind::String) {
    thread_local std::string parsed;
    parsed = parse_uuid(bytes).value_or("");
    bytes = parsed;
  }
  if (bytes.size() != size) cannot_read(node, type);
  return bytes;
}

ValueView read_as_written(Decoder& decoder, const Node& node, const Type& type) {
  if (node.kind == Kind::Boolean) return decoder.read_bool();
  if (node.kind == Kind::Int || node.kind == Kind::Long) return decoder.read_long();
  if (node.kind == Kind::Float) return double{decoder.read_float()};
  if (node.kind == Kind::Double) return decoder.read_double();
  const std::string_view bytes = read_raw(decoder, node, type);
  if (node.logical_type == "decimal") return decode_decimal(bytes);
  return bytes;
}

Value read_struct(Decoder& decoder, const Node& node, std::span<const Field> fields) {
  std::vector<Value> values;
  values.reserve(fields.size());
  for (const Field& field : fields) values.push_back(field.initial_default);
  for (size_t i = 0; i < node.members.size(); ++i) {
    const Member& member = node.members[i];
    const auto is_member = [&](const Field& field) {
      return member.id ? field.id == *member.id : field.name == member.original_name();
    };
    const size_t index = i < fields.size() && is_member(fields[i])
                             ? i
                             : std::ranges::find_if(fields, is_member) - fields.begin();
    if (index == fields.size()) {
      decoder.skip(member.type);
    } else {
      values[index] = read_value(decoder, member.type, fields[index].type);
    }
  }
  return values;
}

// The items of a list or a map, whose parts are the members of `item`.
Value read_items(Decoder& decoder, const Node& item, const Type& type) {
  std::vector<Value> values;
  decoder.for_each_item([&] {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      values.push_back(read_value(decoder, item.members[i].type, type.fields[i].type));
    }
  });
  return values;
}

Value read_variant(Decoder& decoder, const Node& node) {
  static const std::array<Field, 2> kParts = {
      Field{.name = "metadata", .type = {.kind = TypeKind::Binary}},
      Field{.name = "value", .type = {.kind = TypeKind::Binary}}};
  return read_struct(decoder, node, kParts);
}

[[noreturn]] void cannot_write(const Node& node) {
  fail(ErrorKind::InvalidArgument, "the value does not fit the Avro type {}",
       node.kind == Kind::Fixed ? std::string_view(node.name) : to_string(node.kind));
}

template <typename Form, typename Variant>
const Form& form_for(const Node& node, const Variant& value) {
  const Form* form = std::get_if<Form>(&value);
  if (form == nullptr) cannot_write(node);
  return *form;
}

// Writes the branch of an optional, and gives the node of what is to follow.
const Node& write_branch(Encoder& encoder, const Node& node, bool is_null) {
  if (is_null && !node.is_nullable()) fail(ErrorKind::InvalidArgument, "a required value is null");
  if (node.kind != Kind::Union) return node;
  for (size_t i = 0; i < node.members.size(); ++i) {
    if ((node.members[i].type.kind == Kind::Null) == is_null) {
      encoder.write_long(static_cast<int64_t>(i));
      return node.members[i].type;
    }
  }
  cannot_write(node);
}

void write_decimal(Encoder& encoder, const Node& node, Int128 value) {
  std::array<char, 16> bytes{};
  if (node.size < 1 || node.size > 16) cannot_write(node);
  const Int128 excess = value >> ((8 * node.size) - 1);
  if (excess != 0 && excess != -1) cannot_write(node);
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[15 - i] = static_cast<char>(static_cast<UInt128>(value) >> (8 * i));
  }
  encoder.write_fixed(std::string_view(bytes).substr(16 - node.size));
}

// Avro has one NaN, and partitions are compared by their bits.
double canonical(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
}

}  // namespace

ValueView read_primitive(Decoder& decoder, const Node& written, const Type& type) {
  const Node& node = decoder.read_branch(written);
  if (node.kind == Kind::Null) return {};
  const bool is_integer = node.kind == Kind::Int || node.kind == Kind::Long;
  switch (type.kind) {
    case TypeKind::Unknown: return read_as_written(decoder, node, type);
    case TypeKind::Boolean:
      if (node.kind == Kind::Boolean) return decoder.read_bool();
      break;
    case TypeKind::Int:
    case TypeKind::Date:
      if (is_integer) return int64_t{decoder.read_int()};
      break;
    case TypeKind::Long:
      if (is_integer) return decoder.read_long();
      break;
    case TypeKind::Float:
    case TypeKind::Double:
      if (node.kind == Kind::Float) return double{decoder.read_float()};
      if (node.kind == Kind::Double && type.kind == TypeKind::Double) return decoder.read_double();
      break;
    case TypeKind::Decimal:
      if (node.logical_type == "decimal" && node.scale != type.scale) break;
      return decode_decimal(read_raw(decoder, node, type));
    case TypeKind::Time:
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
      if (is_integer) return read_time(decoder, node, type, 1000);
      break;
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs:
      if (is_integer) return read_time(decoder, node, type, 1);
      break;
    case TypeKind::Uuid: return read_sized(decoder, node, type, 16);
    case TypeKind::Fixed: return read_sized(decoder, node, type, type.length);
    case TypeKind::String:
    case TypeKind::Binary:
    case TypeKind::Geometry:
    case TypeKind::Geography: return read_raw(decoder, node, type);
    case TypeKind::Variant:
    case TypeKind::Struct:
    case TypeKind::List:
    case TypeKind::Map: break;
  }
  cannot_read(node, type);
}

Value read_value(Decoder& decoder, const Node& written, const Type& type) {
  if (!type.is_nested() && type.kind != TypeKind::Variant) {
    return to_value(read_primitive(decoder, written, type));
  }
  const Node& node = decoder.read_branch(written);
  if (node.kind == Kind::Null) return {};
  if (node.kind == Kind::Record) {
    if (type.kind == TypeKind::Struct) return read_struct(decoder, node, type.fields);
    if (type.kind == TypeKind::Variant) return read_variant(decoder, node);
  }
  if (type.kind == TypeKind::List && node.kind == Kind::Array)
    return read_items(decoder, node, type);
  if (const Node* entry = node.map_entry(); entry != nullptr && type.kind == TypeKind::Map) {
    return read_items(decoder, *entry, type);
  }
  cannot_read(node, type);
}

void write_primitive(Encoder& encoder, const Node& written, const ValueView& value) {
  const Node& node = write_branch(encoder, written, value.index() == 0);
  switch (node.kind) {
    case Kind::Null: form_for<std::monostate>(node, value); return;
    case Kind::Boolean: return encoder.write_bool(form_for<bool>(node, value));
    case Kind::Int:
      if (!std::in_range<int32_t>(form_for<int64_t>(node, value))) break;
      [[fallthrough]];
    case Kind::Long: return encoder.write_long(form_for<int64_t>(node, value));
    case Kind::Float:
      return encoder.write_float(static_cast<float>(canonical(form_for<double>(node, value))));
    case Kind::Double: return encoder.write_double(canonical(form_for<double>(node, value)));
    case Kind::Bytes:
    case Kind::String: return encoder.write_bytes(form_for<std::string_view>(node, value));
    case Kind::Fixed:
      if (node.precision != 0) return write_decimal(encoder, node, form_for<Int128>(node, value));
      if (std::ssize(form_for<std::string_view>(node, value)) != node.size) break;
      return encoder.write_fixed(std::get<std::string_view>(value));
    case Kind::Enum:
    case Kind::Record:
    case Kind::Array:
    case Kind::Map:
    case Kind::Union: break;
  }
  cannot_write(node);
}

void write_value(Encoder& encoder, const Node& written, const Value& value) {
  const auto* parts = std::get_if<std::vector<Value>>(&value);
  if (parts == nullptr) return write_primitive(encoder, written, view_of(value));

  const Node& node = write_branch(encoder, written, false);
  const bool is_record = node.kind == Kind::Record;
  if (!is_record && node.kind != Kind::Array && node.kind != Kind::Map) cannot_write(node);
  const std::vector<Member>& members = node.map_entry() ? node.map_entry()->members : node.members;
  if (is_record ? parts->size() != members.size() : parts->size() % members.size() != 0) {
    cannot_write(node);
  }
  if (!is_record && !parts->empty()) encoder.write_long(std::ssize(*parts) / std::ssize(members));
  for (size_t i = 0; i < parts->size(); ++i) {
    const Member& member = members[i % members.size()];
    try {
      write_value(encoder, member.type, (*parts)[i]);
    } catch (const Error& error) {
      throw error.within({.field = member.original_name()});
    }
  }
  if (!is_record) encoder.write_long(0);
}

}  // namespace bergy::avro
