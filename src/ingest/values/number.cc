#include "ingest/values/number.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "format/decimal.h"

namespace bergy::ingest {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns how many there were.
int take_digits(std::string_view& text, Number& number) {
  size_t taken = 0;
  int count = number.count;
  for (; taken < text.size() && is_digit(text[taken]); ++taken) {
    const char digit = text[taken];
    if (count == std::ssize(number.digits)) {
      ++number.exponent;
      if (digit != '0') number.traits |= Number::TooLong;
    } else if (count > 0 || digit != '0') {
      number.digits[count++] = digit;
    }
  }
  number.count = count;
  text.remove_prefix(taken);
  return static_cast<int>(taken);
}

void take_sign(std::string_view& text, Number& number) {
  if (take(text, "-") || take(text, "\u2212")) {
    number.is_negative = true;
    number.traits |= Number::Minus;
  } else if (take(text, "+")) {
    number.traits |= Number::CodeLike;
  } else if (text.ends_with('-') || (text.ends_with(')') && take(text, "("))) {
    text.remove_suffix(1);
    number.is_negative = true;
    number.traits |= Number::CodeLike;
  }
}

std::string_view group_separator_at(std::string_view text, char decimal) {
  if (text.front() == decimal) return {};
  if (text.front() == '.' || text.front() == ',') return decimal == 0 ? "" : text.substr(0, 1);
  for (const std::string_view gap : {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"}) {
    if (text.starts_with(gap)) return gap;
  }
  return {};
}

// Groups have three digits. In India all but the last have two.
bool take_groups(std::string_view& text, std::string_view separator, int first, Number& number) {
  if (first < 1 || first > 3 || number.count < first) return false;
  int groups = 0;
  int pairs = 0;
  int last = 0;
  for (; take(text, separator); ++groups) {
    last = take_digits(text, number);
    if (last != 2 && last != 3) return false;
    if (last == 2) ++pairs;
  }
  if (last != 3 || (pairs > 0 && (separator != "," || first > 2 || pairs != groups - 1))) {
    return false;
  }
  if (separator == "," || separator == ".") number.traits |= Number::Marked;
  if ((separator == " " || separator == ".") && text.empty() && groups + first >= 5) {
    number.traits |= Number::IdLike;
  }
  return true;
}

bool take_exponent(std::string_view text, Number& number) {
  if (!take(text, "e") && !take(text, "E")) return false;
  const bool is_negative = take(text, "-");
  const bool has_sign = is_negative || take(text, "+");
  if (text.empty() || text.size() > 4 || !std::ranges::all_of(text, is_digit)) return false;
  const int exponent = static_cast<int>(*parse_integer(text));
  number.exponent += is_negative ? -exponent : exponent;
  if ((number.traits & Number::Fraction) == 0) {
    number.traits |= has_sign ? Number::Fraction : Number::CodeLike;
  }
  return true;
}

template <typename Real>
bool has_digits(const Number& number, Real value, auto... precision) {
  std::array<char, 80> text;
  const char* end = std::to_chars(text.begin(), text.end(), std::abs(value),
                                  std::chars_format::scientific, precision...)
                        .ptr;
  int count = 0;
  for (const char* at = text.data(); at != end && *at != 'e'; ++at) {
    if (*at != '.' && (count == number.count || *at != number.digits[count++])) return false;
  }
  return count == number.count;
}

}  // namespace

bool scan_number(std::string_view text, char decimal, Number& number) {
  number.count = number.exponent = number.traits = 0;
  number.is_negative = false;
  if (text.empty()) return false;
  if (!is_digit(text.front()) || !is_digit(text.back())) take_sign(text, number);

  int written = take_digits(text, number);
  if (written > 1 && number.count + number.exponent < written) number.traits |= Number::LeadingZero;
  if (!text.empty()) {
    const std::string_view separator = group_separator_at(text, decimal);
    if (!separator.empty() && !take_groups(text, separator, written, number)) return false;
    if (!text.empty() && decimal != 0 && text.front() == decimal) {
      text.remove_prefix(1);
      const int fraction = take_digits(text, number);
      number.exponent -= fraction;
      number.traits |= Number::Marked | (fraction > 0 ? Number::Fraction : Number::CodeLike);
      written += fraction;
    }
    if (!text.empty() && !take_exponent(text, number)) return false;
  }
  for (; number.count > 0 && number.digits[number.count - 1] == '0'; --number.count) {
    ++number.exponent;
  }
  return written > 0;
}

std::optional<double> scan_special_number(std::string_view text) {
  const double sign = take(text, "-") ? -1 : 1;
  take(text, "+");
  if (equals_ignoring_case(text, "nan")) return std::numeric_limits<double>::quiet_NaN();
  if (!equals_ignoring_case(text, "inf") && !equals_ignoring_case(text, "infinity")) return {};
  return sign * std::numeric_limits<double>::infinity();
}

std::optional<Int128> to_scaled(const Number& number, int scale) {
  if (number.count == 0) return 0;
  const int zeros = number.exponent + scale;
  if (zeros < 0 || number.count + zeros > kMaxDecimalPrecision) return std::nullopt;
  Int128 value = 0;
  for (int i = 0; i < number.count; ++i) value = (value * 10) + (number.digits[i] - '0');
  if (zeros > 0) value *= power_of_ten(zeros);
  return number.is_negative ? -value : value;
}

template <typename Real>
std::optional<Real> to_nearest(const Number& number) {
  Real value = 0;
  if (number.count > 0) {
    std::array<char, 64> text;
    char* end = std::copy_n(number.digits.begin(), number.count, text.begin());
    *end++ = 'e';
    end = std::to_chars(end, text.end(), number.exponent).ptr;
    if (std::from_chars(text.data(), end, value).ec != std::errc()) return std::nullopt;
  }
  return number.is_negative ? -value : value;
}

template <typename Real>
bool keeps_digits(const Number& number, Real value) {
  if (number.count == 0) return true;
  if (number.count <= std::numeric_limits<Real>::digits10 && std::isnormal(value)) return true;
  // Programs print either the shortest digits that tell a value apart, or a fixed number of them.
  return (number.traits & Number::TooLong) == 0 &&
         (has_digits(number, value) || has_digits(number, value, number.count - 1));
}

template std::optional<float> to_nearest(const Number&);
template std::optional<double> to_nearest(const Number&);
template bool keeps_digits(const Number&, float);
template bool keeps_digits(const Number&, double);

}  // namespace bergy::ingest
