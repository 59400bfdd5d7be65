#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "base/text.h"

namespace bergy {

// "1 row", "2 rows".
std::string count_of(std::integral auto count, std::string_view noun) {
  return format_text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace bergy
