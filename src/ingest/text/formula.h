#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"

namespace bergy::ingest {

// Whether a spreadsheet may run a CSV cell with this text. They skip leading space, and East Asian
// ones take the full-width signs too.
inline bool starts_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  static constexpr auto kSigns =
      std::to_array<std::string_view>({"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  return std::ranges::any_of(kSigns,
                             [rest = trim(text)](auto sign) { return rest.starts_with(sign); });
}

}  // namespace bergy::ingest
