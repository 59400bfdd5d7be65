#include "format/transform.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/overloaded.h"
#include "format/calendar.h"
#include "format/value_codec.h"
#include "format/value_conversion.h"

namespace bergy {
namespace {

using enum TransformKind;

// In the order of `TransformKind`.
constexpr std::array<std::string_view, std::to_underlying(Unknown)> kNames = {
    "identity", "bucket", "truncate", "year", "month", "day", "hour", "void"};

uint32_t scramble(uint32_t block) { return std::rotl(block * 0xCC9E2D51U, 15) * 0x1B873593U; }

// Murmur3, in its 32-bit x86 variant, with seed 0.
int32_t murmur3(std::string_view bytes) {
  uint32_t hash = 0;
  size_t done = 0;
  for (uint32_t block = 0; done + 4 <= bytes.size(); done += 4) {
    std::memcpy(&block, bytes.data() + done, 4);
    hash = std::rotl(hash ^ scramble(block), 13) * 5 + 0xE6546B64U;
  }
  uint32_t tail = 0;
  for (size_t i = bytes.size(); i-- > done;)
    tail = tail << 8 | static_cast<unsigned char>(bytes[i]);
  hash ^= scramble(tail) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  return static_cast<int32_t>(hash ^ hash >> 16);
}

int32_t hash_long(int64_t number) {
  const auto bytes = std::bit_cast<std::array<char, 8>>(number);
  return murmur3({bytes.data(), bytes.size()});
}

int32_t hash_double(double number) {
  if (std::isnan(number)) return hash_long(0x7FF8000000000000);
  return hash_long(number == 0 ? 0 : std::bit_cast<int64_t>(number));
}

[[noreturn]] void refuse(const Transform& transform, const Type& source, const ValueView& value) {
  fail(ErrorKind::InvalidArgument, "{} of the {} value {} does not fit type {}",
       to_string(transform), to_string(source), format_value(source, to_value(value)),
       to_string(transform.result_type(source)));
}

std::string_view first_code_points(std::string_view text, int32_t count) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_code_point = (text[i] & 0xC0) != 0x80;
    if (starts_code_point && count-- == 0) return text.substr(0, i);
  }
  return text;
}

template <typename Integer>
std::optional<Value> round_down(Integer number, int32_t width, const Type& type) {
  Integer rounded = 0;
  if (__builtin_mul_overflow(floor_divide(number, width), width, &rounded)) return std::nullopt;
  if (!is_value_of(type, rounded)) return std::nullopt;
  return Value(rounded);
}

std::optional<Value> truncate(const Type& type, const ValueView& value, int32_t width) {
  if (const auto* number = std::get_if<int64_t>(&value)) return round_down(*number, width, type);
  if (const auto* unscaled = std::get_if<Int128>(&value)) return round_down(*unscaled, width, type);
  const auto* bytes = std::get_if<std::string_view>(&value);
  if (bytes == nullptr) return std::nullopt;
  return Value(std::string(type.kind == TypeKind::String ? first_code_points(*bytes, width)
                                                         : bytes->substr(0, width)));
}

std::optional<Value> count_periods(TransformKind period, TypeKind source, const ValueView& value) {
  const auto* units = std::get_if<int64_t>(&value);
  if (units == nullptr) return std::nullopt;
  const int64_t length = period == Hour ? kNanosPerHour : kNanosPerDay;
  int64_t count = floor_divide(*units, length / nanos_per_unit(source));
  if (period == Year || period == Month) {
    const CivilDate date = civil_from_days(count);
    count = period == Year ? date.year - 1970 : (date.year - 1970) * 12 + date.month - 1;
  }
  if (!std::in_range<int32_t>(count)) return std::nullopt;
  return Value(count);
}

}  // namespace

bool Transform::accepts(const Type& source) const {
  const TypeKind type = source.kind;
  const bool is_ordered = !source.is_nested() && type != TypeKind::Variant &&
                          type != TypeKind::Geometry && type != TypeKind::Geography;
  switch (kind) {
    case Identity: return is_ordered;
    case Bucket:
      return parameter > 0 && is_ordered && !source.is_floating() && type != TypeKind::Boolean &&
             type != TypeKind::Unknown;
    case Truncate:
      return parameter > 0 &&
             (type == TypeKind::Int || type == TypeKind::Long || type == TypeKind::Decimal ||
              type == TypeKind::String || type == TypeKind::Binary);
    case Year:
    case Month:
    case Day: return is_date_or_timestamp(type);
    case Hour: return is_timestamp(type);
    case Void:
    case Unknown: break;
  }
  return true;
}

Type Transform::result_type(const Type& source) const {
  switch (kind) {
    case Identity:
    case Truncate:
    case Void: return source;
    case Bucket:
    case Year:
    case Month:
    case Hour: return {.kind = TypeKind::Int};
    case Day: return {.kind = TypeKind::Date};
    case Unknown: break;
  }
  return {};
}

Value Transform::apply(const Type& source, const ValueView& value) const {
  if (kind == Unknown)
    fail(ErrorKind::Unsupported, "The transform '{}' is not known", unknown_name);
  if (std::holds_alternative<std::monostate>(value)) return {};
  if (!accepts(source)) {
    fail(ErrorKind::InvalidArgument, "{} does not apply to type {}", to_string(*this),
         to_string(source));
  }
  std::optional<Value> result;
  switch (kind) {
    case Identity: return to_value(value);
    case Bucket: return int64_t{(bucket_hash(source, value) & INT32_MAX) % parameter};
    case Truncate: result = truncate(source, value, parameter); break;
    case Year:
    case Month:
    case Day:
    case Hour: result = count_periods(kind, source.kind, value); break;
    case Void:
    case Unknown: return {};
  }
  if (!result) refuse(*this, source, value);
  return std::move(*result);
}

std::string Transform::describe(const Type& source, const Value& result) const {
  if (const auto* count = std::get_if<int64_t>(&result)) {
    if (kind == Year) return format_text("{:04}", 1970 + *count);
    if (kind == Month) {
      const int64_t years = floor_divide(*count, 12);
      return format_text("{:04}-{:02}", 1970 + years, *count - years * 12 + 1);
    }
    if (kind == Hour) {
      const int64_t days = floor_divide(*count, 24);
      return format_text("{}-{:02}", format_temporal(TypeKind::Date, days), *count - days * 24);
    }
  }
  return format_value(result_type(source), result);
}

Transform parse_transform(std::string_view text) {
  const size_t open = text.find('[');
  const auto name = std::ranges::find(kNames, to_lower(text.substr(0, open)));
  const auto kind = static_cast<TransformKind>(name - kNames.begin());
  const bool takes_parameter = kind == Bucket || kind == Truncate;
  if (kind != Unknown && !takes_parameter && open == text.npos) return {.kind = kind};
  if (takes_parameter && open != text.npos && text.ends_with(']')) {
    if (const auto parameter = parse_integer(text.substr(open + 1, text.size() - open - 2))) {
      if (*parameter < 1 || *parameter > INT32_MAX) {
        fail(ErrorKind::InvalidArgument, "The number in '{}' must be from 1 to {}", text,
             INT32_MAX);
      }
      return {.kind = kind, .parameter = static_cast<int32_t>(*parameter)};
    }
  }
  return {.kind = Unknown, .unknown_name = std::string(text)};
}

std::string to_string(const Transform& transform) {
  if (transform.kind == Unknown) return transform.unknown_name;
  const std::string_view name = kNames[std::to_underlying(transform.kind)];
  if (transform.kind != Bucket && transform.kind != Truncate) return std::string(name);
  return format_text("{}[{}]", name, transform.parameter);
}

int32_t bucket_hash(const Type& type, const ValueView& value) {
  return std::visit(
      Overloaded{
          [](std::monostate) -> int32_t { fail(ErrorKind::InvalidArgument, "Null has no hash"); },
          [](bool flag) { return hash_long(flag ? 1 : 0); },
          [&](int64_t number) {
            return hash_long(nanos_per_unit(type.kind) == 1 ? floor_divide(number, 1000) : number);
          },
          [](double number) { return hash_double(number); },
          [&](Int128) { return murmur3(encode_value(type, value)); },
          [](std::string_view bytes) { return murmur3(bytes); },
      },
      value);
}

}  // namespace bergy
