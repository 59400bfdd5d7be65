#include "format/variant.h"

#include <bit>

#include "base/error.h"
#include "format/variant_layout.h"

namespace bergy {
namespace {

using variant_layout::BasicType;
using variant_layout::Primitive;

constexpr size_t kMaxShortString = 63;
constexpr size_t kMaxSmallCount = 255;

void append_number(std::string& out, Int128 number, int bytes) {
  for (int i = 0; i < bytes; ++i, number >>= 8) out.push_back(static_cast<char>(number));
}

// The fewest bytes that hold an offset or a field's number.
int width_of(size_t largest) {
  if (largest > UINT32_MAX) fail(ErrorKind::InvalidArgument, "a variant cannot exceed 4 GiB");
  return std::max(1, (static_cast<int>(std::bit_width(largest)) + 7) / 8);
}

char header(BasicType type, size_t rest) {
  return static_cast<char>(rest << 2 | std::to_underlying(type));
}

std::string primitive(Primitive type, Int128 number = 0, int bytes = 0) {
  std::string out(1, header(BasicType::Primitive, std::to_underlying(type)));
  append_number(out, number, bytes);
  return out;
}

std::string with_length(Primitive type, std::string_view bytes) {
  width_of(bytes.size());
  return primitive(type, bytes.size(), 4).append(bytes);
}

std::string encode_integer(int64_t number, int bytes) {
  using enum Primitive;
  return primitive(bytes == 1   ? Int8
                   : bytes == 2 ? Int16
                   : bytes == 4 ? Int32
                                : Int64,
                   number, bytes);
}

std::string encode_decimal(const Type& type, Int128 unscaled) {
  using enum Primitive;
  const int bytes = type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : 16;
  std::string out = primitive(bytes == 4   ? Decimal4
                              : bytes == 8 ? Decimal8
                                           : Decimal16,
                              type.scale, 1);
  append_number(out, unscaled, bytes);
  return out;
}

size_t total_size(std::span<const std::string_view> items) {
  size_t total = 0;
  for (const std::string_view item : items) total += item.size();
  return total;
}

// Where each item starts and the last ends, then the items.
void append_items(std::string& out, std::span<const std::string_view> items, int width) {
  size_t offset = 0;
  append_number(out, 0, width);
  for (const std::string_view item : items) append_number(out, offset += item.size(), width);
  for (const std::string_view item : items) out.append(item);
}

// The values of an object or an array. An object's may lie in any order, so each is cut to its own
// length by its header.
std::vector<std::string_view> decode_items(variant_layout::Cursor& cursor, size_t count,
                                           int width) {
  variant_layout::Cursor offsets(cursor.take((count + 1) * width));
  std::vector<size_t> starts(count);
  for (size_t& start : starts) start = offsets.number(width);
  const std::string_view data = cursor.take(offsets.number(width));

  std::vector<std::string_view> items;
  items.reserve(count);
  for (const size_t start : starts) {
    if (start >= data.size()) variant_layout::refuse("has an offset past its end");
    items.push_back(variant_layout::first_value(data.substr(start)));
  }
  // Shared bytes would let a short value stand for an immense one.
  if (total_size(items) > data.size()) variant_layout::refuse("has values that overlap");
  return items;
}

// The start of an object or an array, up to its offsets.
struct Container {
  size_t count = 0;
  int offset_width = 0;
  int name_width = 0;
  std::string_view names;
};

Container read_container(variant_layout::Cursor& cursor) {
  const auto first = static_cast<unsigned>(cursor.number(1));
  const bool is_object = static_cast<BasicType>(first & 3) == BasicType::Object;
  Container container{.count = cursor.number((first >> (is_object ? 6 : 4) & 1) != 0 ? 4 : 1),
                      .offset_width = static_cast<int>(first >> 2 & 3) + 1,
                      .name_width = is_object ? static_cast<int>(first >> 4 & 3) + 1 : 0};
  container.names = cursor.take(container.count * container.name_width);
  return container;
}

size_t payload_size(Primitive type, variant_layout::Cursor& cursor) {
  using enum Primitive;
  switch (type) {
    case Null:
    case True:
    case False: return 0;
    case Int8: return 1;
    case Int16: return 2;
    case Int32:
    case Date:
    case Float: return 4;
    case Int64:
    case Double:
    case Time:
    case Timestamp:
    case TimestampTz:
    case TimestampNs:
    case TimestampTzNs: return 8;
    case Decimal4: return 5;
    case Decimal8: return 9;
    case Decimal16: return 17;
    case Uuid: return 16;
    case Binary:
    case String: return cursor.number(4);
  }
  variant_layout::refuse(format_text("has a value of the unknown type {}", static_cast<int>(type)));
}

}  // namespace

namespace variant_layout {

void refuse(std::string_view problem) { fail(ErrorKind::Corrupt, "a variant {}", problem); }

std::string_view Cursor::take(size_t size) {
  if (size > rest.size()) refuse("is cut short");
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

uint64_t Cursor::number(int size) {
  const std::string_view bytes = take(size);
  uint64_t number = 0;
  for (int i = size - 1; i >= 0; --i) number = number << 8 | static_cast<uint8_t>(bytes[i]);
  return number;
}

std::string_view first_value(std::string_view bytes) {
  Cursor cursor(bytes);
  const uint64_t first = Cursor(bytes).number(1);
  switch (static_cast<BasicType>(first & 3)) {
    case BasicType::Primitive:
      cursor.take(1);
      cursor.take(payload_size(static_cast<Primitive>(first >> 2), cursor));
      break;
    case BasicType::ShortString: cursor.take(1 + (first >> 2)); break;
    case BasicType::Object:
    case BasicType::Array: {
      const Container container = read_container(cursor);
      cursor.take(container.count * container.offset_width);
      cursor.take(cursor.number(container.offset_width));
    }
  }
  return bytes.substr(0, bytes.size() - cursor.rest.size());
}

std::vector<std::string_view> decode_array(std::string_view value) {
  Cursor cursor(value);
  const Container array = read_container(cursor);
  return decode_items(cursor, array.count, array.offset_width);
}

}  // namespace variant_layout

std::vector<std::string_view> decode_variant_names(std::string_view metadata) {
  variant_layout::Cursor cursor(metadata);
  const uint64_t first = cursor.number(1);
  if ((first & 15) != 1)
    variant_layout::refuse(format_text("has the unknown version {}", first & 15));
  const int width = static_cast<int>(first >> 6) + 1;
  const size_t count = cursor.number(width);
  if (count == 0) return {};
  variant_layout::Cursor offsets(cursor.take((count + 1) * width));
  std::vector<std::string_view> names(count);
  size_t start = offsets.number(width);
  cursor.take(start);
  for (std::string_view& name : names) {
    const size_t end = offsets.number(width);
    if (end < start) variant_layout::refuse("has names out of order");
    name = cursor.take(end - std::exchange(start, end));
  }
  return names;
}

std::string encode_variant_names(std::span<const std::string_view> names) {
  const int width = width_of(std::max(total_size(names), names.size()));
  const bool sorted =
      !names.empty() && std::ranges::adjacent_find(names, std::greater_equal()) == names.end();
  std::string out(1, static_cast<char>(1 | (sorted ? 16 : 0) | (width - 1) << 6));
  append_number(out, names.size(), width);
  append_items(out, names, width);
  return out;
}

bool is_variant_object(std::string_view value) {
  return !value.empty() && static_cast<BasicType>(value[0] & 3) == BasicType::Object;
}

std::vector<VariantField> decode_variant_object(std::string_view value) {
  if (!is_variant_object(value)) variant_layout::refuse("is not an object");
  variant_layout::Cursor cursor(value);
  const Container object = read_container(cursor);
  variant_layout::Cursor names(object.names);
  std::vector<VariantField> fields;
  for (const std::string_view item : decode_items(cursor, object.count, object.offset_width)) {
    fields.push_back({static_cast<uint32_t>(names.number(object.name_width)), item});
  }
  return fields;
}

std::string encode_variant_object(std::span<const VariantField> fields) {
  std::vector<std::string_view> items;
  uint32_t highest_name = 0;
  for (const VariantField& field : fields) {
    items.push_back(field.value);
    highest_name = std::max(highest_name, field.name);
  }
  const int width = width_of(total_size(items));
  const int name_width = width_of(highest_name);
  const bool large = items.size() > kMaxSmallCount;
  std::string out(
      1, header(BasicType::Object, (width - 1) | (name_width - 1) << 2 | (large ? 16 : 0)));
  append_number(out, items.size(), large ? 4 : 1);
  for (const VariantField& field : fields) append_number(out, field.name, name_width);
  append_items(out, items, width);
  return out;
}

std::string encode_variant_array(std::span<const std::string> elements) {
  const std::vector<std::string_view> items(elements.begin(), elements.end());
  const int width = width_of(total_size(items));
  const bool large = items.size() > kMaxSmallCount;
  std::string out(1, header(BasicType::Array, (width - 1) | (large ? 4 : 0)));
  append_number(out, items.size(), large ? 4 : 1);
  append_items(out, items, width);
  return out;
}

std::string encode_variant_primitive(const Type& type, const ValueView& value, int integer_bytes) {
  using enum TypeKind;
  if (value.index() == 0) return primitive(Primitive::Null);
  const auto integer = [&] { return std::get<int64_t>(value); };
  const auto bytes = [&] { return std::get<std::string_view>(value); };
  switch (type.kind) {
    case Boolean: return primitive(std::get<bool>(value) ? Primitive::True : Primitive::False);
    case Int:
    case Long: return encode_integer(integer(), integer_bytes);
    case Float:
      return primitive(Primitive::Float,
                       std::bit_cast<uint32_t>(static_cast<float>(std::get<double>(value))), 4);
    case Double:
      return primitive(Primitive::Double, std::bit_cast<uint64_t>(std::get<double>(value)), 8);
    case Decimal: return encode_decimal(type, std::get<Int128>(value));
    case Date: return primitive(Primitive::Date, integer(), 4);
    case Time: return primitive(Primitive::Time, integer(), 8);
    case Timestamp: return primitive(Primitive::Timestamp, integer(), 8);
    case TimestampTz: return primitive(Primitive::TimestampTz, integer(), 8);
    case TimestampNs: return primitive(Primitive::TimestampNs, integer(), 8);
    case TimestampTzNs: return primitive(Primitive::TimestampTzNs, integer(), 8);
    case String:
      if (bytes().size() > kMaxShortString) return with_length(Primitive::String, bytes());
      return std::string(1, header(BasicType::ShortString, bytes().size())).append(bytes());
    case Uuid: return primitive(Primitive::Uuid).append(bytes());
    case Fixed:
    case Binary: return with_length(Primitive::Binary, bytes());
    case Unknown:
    case Variant:
    case Geometry:
    case Geography:
    case Struct:
    case List:
    case Map: break;
  }
  fail(ErrorKind::InvalidArgument, "a variant has no primitive of type {}", to_string(type));
}

}  // namespace bergy
