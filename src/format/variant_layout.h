#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// What the source files behind `variant.h` share.
namespace bergy::variant_layout {

// The low two bits of a value's first byte.
enum class BasicType : uint8_t { Primitive, ShortString, Object, Array };

// The other six, for a primitive.
enum class Primitive : uint8_t {
  Null,
  True,
  False,
  Int8,
  Int16,
  Int32,
  Int64,
  Double,
  Decimal4,
  Decimal8,
  Decimal16,
  Date,
  TimestampTz,
  Timestamp,
  Float,
  Binary,
  String,
  Time,
  TimestampTzNs,
  TimestampNs,
  Uuid,
};

[[noreturn]] void refuse(std::string_view problem);

struct Cursor {
  std::string_view rest;

  std::string_view take(size_t size);
  // Unsigned and little-endian, of up to 8 bytes.
  uint64_t number(int size);
};

// Exactly the value that `bytes` start with.
std::string_view first_value(std::string_view bytes);
std::vector<std::string_view> decode_array(std::string_view value);

}  // namespace bergy::variant_layout
