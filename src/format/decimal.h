#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/value.h"

namespace bergy {

inline constexpr int32_t kMaxDecimalPrecision = 38;

// For exponents from 0 to 38.
Int128 power_of_ten(int32_t exponent);

std::string format_decimal(Int128 unscaled, int32_t scale);

// A number in some unit, rounded down.
struct Scaled {
  Int128 floor = 0;
  bool exact = true;
};

// Reads "-12.5" or "1e-3" in units of 10^-scale. A number of more than 38 digits gives 10^38 with
// its sign, which no type holds.
std::optional<Scaled> parse_decimal(std::string_view text, int32_t scale);

}  // namespace bergy
