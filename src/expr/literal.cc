#include "expr/literal.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "format/decimal.h"
#include "format/quoting.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using enum TypeKind;

constexpr std::array kKeywordTypes = {Float,       Double,      Date,          Time, Timestamp,
                                      TimestampTz, TimestampNs, TimestampTzNs, Uuid};
constexpr std::array<std::string_view, 11> kReservedWords = {
    "and", "between", "false", "in", "is", "like", "nan", "not", "null", "or", "true"};

}  // namespace

std::optional<Literal> parse_number(std::string_view text) {
  if (const auto integer = parse_integer(text)) return Literal{{Long}, *integer};
  const size_t point = text.find('.');
  const size_t scale = point == text.npos ? 0 : text.size() - point - 1;
  const bool may_be_decimal =
      scale <= kMaxDecimalPrecision && text.find_first_of("eE") == text.npos;
  const auto number = parse_decimal(text, may_be_decimal ? static_cast<int32_t>(scale) : 0);
  if (!number) return std::nullopt;
  const Int128 limit = power_of_ten(kMaxDecimalPrecision);
  if (may_be_decimal && number->floor > -limit && number->floor < limit) {
    return Literal{decimal_type(kMaxDecimalPrecision, static_cast<int32_t>(scale)), number->floor};
  }
  return Literal{{Double}, parse_value({Double}, text)};
}

std::optional<Type> literal_type(std::string_view keyword) {
  if (equals_ignoring_case(keyword, "x")) return Type{Binary};
  for (const TypeKind kind : kKeywordTypes) {
    if (equals_ignoring_case(keyword, to_string(Type{kind}))) return Type{kind};
  }
  return std::nullopt;
}

bool is_reserved_word(std::string_view word) {
  return std::ranges::contains(kReservedWords, to_lower(word));
}

std::string to_string(const Literal& literal) {
  const TypeKind kind = literal.type.kind;
  const std::string text = format_value(literal.type, literal.value);
  if (literal.value.is_null() || kind == Boolean) return to_upper(text);
  if (kind == String) return quote(text, '\'');
  if (std::ranges::contains(kKeywordTypes, kind))
    return to_upper(to_string(literal.type)) + ' ' + quote(text, '\'');
  return std::holds_alternative<std::string>(literal.value) ? 'X' + quote(text, '\'') : text;
}

}  // namespace bergy
