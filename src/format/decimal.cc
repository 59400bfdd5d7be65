#include "format/decimal.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace bergy {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

bool is_digits(std::string_view text) { return text.find_first_not_of("0123456789") == text.npos; }

// True for a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// The digits, which start with no zero, times 10^shift.
Scaled scale_digits(std::string_view digits, int64_t shift) {
  if (digits.empty()) return {};
  const int64_t whole_digits = std::ssize(digits) + shift;
  if (whole_digits > kMaxDecimalPrecision) return {.floor = kPowersOfTen.back()};
  const auto kept = static_cast<size_t>(std::clamp<int64_t>(whole_digits, 0, std::ssize(digits)));
  Scaled number{.exact = digits.find_first_not_of('0', kept) == digits.npos};
  for (const char digit : digits.substr(0, kept)) number.floor = number.floor * 10 + (digit - '0');
  if (shift > 0) number.floor *= kPowersOfTen[shift];
  return number;
}

}  // namespace

Int128 power_of_ten(int32_t exponent) {
  return kPowersOfTen[std::clamp(exponent, 0, kMaxDecimalPrecision)];
}

std::string format_decimal(Int128 unscaled, int32_t scale) {
  std::string text;
  Int128 rest = unscaled;
  for (int32_t place = 0; rest != 0 || place <= scale; ++place, rest /= 10) {
    if (place == scale && scale > 0) text += '.';
    text += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  }
  if (unscaled < 0) text += '-';
  std::ranges::reverse(text);
  return text;
}

std::optional<Scaled> parse_decimal(std::string_view text, int32_t scale) {
  const bool negative = take_sign(text);
  int64_t shift = scale;
  if (const size_t mark = text.find_first_of("eE"); mark != text.npos) {
    std::string_view written = text.substr(mark + 1);
    const bool shrinks = take_sign(written);
    const auto exponent = parse_integer(written);
    if (!is_digits(written) || !exponent || !std::in_range<int32_t>(*exponent)) return std::nullopt;
    shift += shrinks ? -*exponent : *exponent;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const size_t point = digits.find('.'); point != digits.npos) {
    digits.erase(point, 1);
    shift -= static_cast<int64_t>(digits.size() - point);
  }
  if (digits.empty() || !is_digits(digits)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  Scaled number = scale_digits(digits, shift);
  if (negative) number.floor = -number.floor - (number.exact ? 0 : 1);
  return number;
}

}  // namespace bergy
