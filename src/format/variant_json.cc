// The part of `variant.h` that converts to and from JSON.

#include <bit>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/error.h"
#include "base/expansion.h"
#include "format/decimal.h"
#include "format/value_codec.h"
#include "format/variant.h"
#include "format/variant_layout.h"

namespace bergy {
namespace {

using variant_layout::BasicType;
using variant_layout::Primitive;

constexpr size_t kMaxDepth = 1000;

// Bytes that are not UTF-8 become replacement characters.
std::string quote(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Int128 signed_number(std::string_view little_endian) {
  Int128 number = static_cast<int8_t>(little_endian.back());
  for (size_t i = little_endian.size() - 1; i-- > 0;)
    number = number << 8 | static_cast<uint8_t>(little_endian[i]);
  return number;
}

template <typename Real>
std::string real_to_json(Real number) {
  if (std::isnan(number)) return "\"NaN\"";
  if (std::isinf(number)) return number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  char text[32];
  std::string json(text, std::to_chars(std::begin(text), std::end(text), number).ptr);
  return json.find_first_of(".e") == std::string::npos ? json + ".0" : json;
}

// `payload` is known to have the length that `type` calls for.
std::string primitive_to_json(Primitive type, std::string_view payload) {
  using enum Primitive;
  const auto integer = [&] { return static_cast<int64_t>(signed_number(payload)); };
  const auto as_text = [&](TypeKind kind) { return quote(format_value({kind}, integer())); };
  switch (type) {
    case Null: return "null";
    case True: return "true";
    case False: return "false";
    case Int8:
    case Int16:
    case Int32:
    case Int64: return std::to_string(integer());
    case Float: return real_to_json(std::bit_cast<float>(static_cast<int32_t>(integer())));
    case Double: return real_to_json(std::bit_cast<double>(integer()));
    case Decimal4:
    case Decimal8:
    case Decimal16: {
      const int scale = static_cast<uint8_t>(payload[0]);
      if (scale > kMaxDecimalPrecision)
        variant_layout::refuse("has a decimal of too large a scale");
      return format_decimal(signed_number(payload.substr(1)), scale);
    }
    case Date: return as_text(TypeKind::Date);
    case Time: return as_text(TypeKind::Time);
    case Timestamp: return as_text(TypeKind::Timestamp);
    case TimestampTz: return as_text(TypeKind::TimestampTz);
    case TimestampNs: return as_text(TypeKind::TimestampNs);
    case TimestampTzNs: return as_text(TypeKind::TimestampTzNs);
    case Binary: return quote(to_base64(payload.substr(4)));
    case String: return quote(payload.substr(4));
    case Uuid: return quote(format_value({TypeKind::Uuid}, std::string(payload)));
  }
  std::unreachable();
}

// `value` is exactly one value.
void append_json(std::string_view value, std::span<const std::string_view> names, size_t depth,
                 size_t max_bytes, std::string& out) {
  if (depth > kMaxDepth) variant_layout::refuse("is nested too deeply");
  // A name is stored once, and written out at each use.
  if (out.size() > max_bytes) variant_layout::refuse("repeats its names too often to be shown");
  const auto first = static_cast<uint8_t>(value[0]);
  const char* separator = "";
  switch (static_cast<BasicType>(first & 3)) {
    case BasicType::Primitive:
      out += primitive_to_json(static_cast<Primitive>(first >> 2), value.substr(1));
      return;
    case BasicType::ShortString: out += quote(value.substr(1)); return;
    case BasicType::Object:
      out += '{';
      for (const VariantField& field : decode_variant_object(value)) {
        if (field.name >= names.size()) variant_layout::refuse("has a field without a name");
        out.append(std::exchange(separator, ",")).append(quote(names[field.name])).append(":");
        append_json(field.value, names, depth + 1, max_bytes, out);
      }
      out += '}';
      return;
    case BasicType::Array:
      out += '[';
      for (const std::string_view element : variant_layout::decode_array(value)) {
        out += std::exchange(separator, ",");
        append_json(element, names, depth + 1, max_bytes, out);
      }
      out += ']';
      return;
  }
}

// Nothing for a number with an exponent or too many digits.
std::optional<std::string> encode_exact(std::string_view text) {
  Int128 unscaled = 0;
  int digits = 0;
  int scale = 0;
  bool in_fraction = false;
  for (const char c : text.substr(text.starts_with('-') ? 1 : 0)) {
    if (c == 'e' || c == 'E') return std::nullopt;
    if (c < '0' || c > '9') {
      in_fraction = true;
      continue;
    }
    if ((unscaled != 0 || c != '0' || in_fraction) && ++digits > kMaxDecimalPrecision)
      return std::nullopt;
    unscaled = unscaled * 10 + (c - '0');
    if (in_fraction) ++scale;
  }
  return encode_variant_primitive(decimal_type(std::max(digits, 1), scale),
                                  text.starts_with('-') ? -unscaled : unscaled);
}

// Takes the parser's events. Names are numbered as they first appear.
class VariantBuilder final : public nlohmann::json::json_sax_t {
 public:
  Variant finish() { return {encode_variant_names(names_), std::move(open_[0].values.at(0))}; }

  bool null() override { return add(encode_variant_primitive({}, {})); }
  bool boolean(bool flag) override {
    return add(encode_variant_primitive({TypeKind::Boolean}, flag));
  }
  bool string(std::string& text) override {
    return add(encode_variant_primitive({TypeKind::String}, std::string_view(text)));
  }
  bool binary(binary_t&) override { return false; }

  bool number_integer(int64_t number) override {
    const int bytes = std::in_range<int8_t>(number)    ? 1
                      : std::in_range<int16_t>(number) ? 2
                      : std::in_range<int32_t>(number) ? 4
                                                       : 8;
    return add(encode_variant_primitive({TypeKind::Long}, number, bytes));
  }
  bool number_unsigned(uint64_t number) override {
    if (std::in_range<int64_t>(number)) return number_integer(static_cast<int64_t>(number));
    return number_float(static_cast<double>(number), std::to_string(number));
  }
  bool number_float(double number, const std::string& text) override {
    return add(encode_exact(text).value_or(encode_variant_primitive({TypeKind::Double}, number)));
  }

  bool start_array(size_t) override { return open(); }
  bool end_array() override { return close(encode_variant_array(open_.back().values)); }

  bool start_object(size_t) override { return open(); }
  bool key(std::string& name) override {
    const auto [known, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(known->first);
    Level& object = open_.back();
    object.fields[known->first] = {known->second, object.values.size()};
    return true;
  }
  bool end_object() override {
    std::vector<VariantField> fields;
    for (const auto& [name, place] : open_.back().fields)
      fields.push_back({place.first, open_.back().values[place.second]});
    return close(encode_variant_object(fields));
  }

  bool parse_error(size_t position, const std::string&, const nlohmann::json::exception&) override {
    fail(ErrorKind::InvalidArgument, "the text for a variant is not valid JSON at byte {}",
         position);
  }

 private:
  struct Level {
    std::vector<std::string> values;
    // The number of each name, and the place of its value.
    std::map<std::string_view, std::pair<uint32_t, size_t>> fields;
  };

  bool add(std::string value) {
    open_.back().values.push_back(std::move(value));
    return true;
  }
  bool open() {
    if (open_.size() > kMaxDepth)
      fail(ErrorKind::InvalidArgument, "the JSON for a variant is nested more than {} deep",
           kMaxDepth);
    open_.emplace_back();
    return true;
  }
  bool close(std::string value) {
    open_.pop_back();
    return add(std::move(value));
  }

  std::vector<Level> open_ = std::vector<Level>(1);
  std::unordered_map<std::string, uint32_t> numbers_;
  std::vector<std::string_view> names_;
};

}  // namespace

std::string variant_to_json(std::string_view metadata, std::string_view value) {
  std::string json;
  append_json(variant_layout::first_value(value), decode_variant_names(metadata), 0,
              kMetadataExpansion.most_for(metadata.size() + value.size()), json);
  return json;
}

Variant variant_from_json(std::string_view json) {
  VariantBuilder builder;
  nlohmann::json::sax_parse(json, &builder);
  return builder.finish();
}

}  // namespace bergy
