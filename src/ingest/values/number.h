#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "format/value.h"

namespace bergy::ingest {

// A number as it was written: `digits` times ten to `exponent`.
struct Number {
  enum Trait : uint16_t {
    Fraction = 1 << 0,  // It has a decimal mark or a proper exponent, even if it is whole.
    Minus = 1 << 1,
    Marked = 1 << 2,  // It has a point or a comma, so the convention matters.
    LeadingZero = 1 << 3,
    // "+4930123456", "12E3", "(12)", "3.": a number only in the company of clearer ones.
    CodeLike = 1 << 4,
    // "555 123 456" or "192.168.100.200", if a column has nothing else.
    IdLike = 1 << 5,
    TooLong = 1 << 6,  // `digits` lacks some.
  };

  // Without zeros at either end.
  std::array<char, 48> digits;
  int count = 0;
  int exponent = 0;
  bool is_negative = false;
  uint16_t traits = 0;

  int whole_digits() const { return count == 0 ? 0 : std::max(0, count + exponent); }
  int scale() const { return count == 0 ? 0 : std::max(0, -exponent); }
};

// `decimal` is '.' or ',', and the other of the two may separate thousands, as may spaces and
// apostrophes. With 0, a number that has either is refused.
bool scan_number(std::string_view text, char decimal, Number& number);

// NaN and the infinities.
std::optional<double> scan_special_number(std::string_view text);

// In units of 10^-scale. Nothing if that drops a digit or takes more than 38.
std::optional<Int128> to_scaled(const Number& number, int scale);

// Nothing beyond the type's range.
template <typename Real>
std::optional<Real> to_nearest(const Number& number);

// Whether `value` prints as the digits that were written.
template <typename Real>
bool keeps_digits(const Number& number, Real value);

}  // namespace bergy::ingest
