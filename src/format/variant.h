#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "format/type.h"

// Parquet's variant encoding: `metadata` holds the names of object fields, and `value` refers to
// them by number. Whatever decodes checks every bound, and throws `Corrupt`.
namespace bergy {

struct Variant {
  std::string metadata;
  std::string value;

  bool operator==(const Variant&) const = default;
};

// What JSON lacks becomes a string: ISO 8601 dates and times, UUIDs, base64 binary, NaN and the
// infinities.
std::string variant_to_json(std::string_view metadata, std::string_view value);

// Numbers stay exact where an integer or a decimal of 38 digits holds them; the rest, and those
// with an exponent, become doubles. Of repeated keys the last wins. Throws `InvalidArgument`.
Variant variant_from_json(std::string_view json);

// The pieces, for putting shredded values back together.

// The field names, by number.
std::vector<std::string_view> decode_variant_names(std::string_view metadata);
std::string encode_variant_names(std::span<const std::string_view> names);

struct VariantField {
  uint32_t name = 0;  // Its number in the metadata.
  std::string_view value;
};

bool is_variant_object(std::string_view value);
std::vector<VariantField> decode_variant_object(std::string_view value);
// `fields` are in the order of their names.
std::string encode_variant_object(std::span<const VariantField> fields);
std::string encode_variant_array(std::span<const std::string> elements);

// A value of a primitive type, or null. An integer takes `integer_bytes`: 1, 2, 4 or 8.
std::string encode_variant_primitive(const Type& type, const ValueView& value,
                                     int integer_bytes = 8);

}  // namespace bergy
