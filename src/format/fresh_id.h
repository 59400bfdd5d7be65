#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/error.h"

namespace bergy {

// The least id, from `first` on, that lies above those of all `items`.
template <typename Items>
int32_t fresh_id(const Items& items, int32_t first) {
  for (const auto& item : items) {
    if (item.id == std::numeric_limits<int32_t>::max()) {
      fail(ErrorKind::InvalidArgument, "no id is left");
    }
    first = std::max(first, item.id + 1);
  }
  return first;
}

}  // namespace bergy
