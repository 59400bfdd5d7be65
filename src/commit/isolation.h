#pragma once

#include <cstdint>

namespace bergy {

enum class Isolation : uint8_t {
  // Fails only when a rival changed the same rows or files.
  Snapshot,
  // Also fails when a rival changed, or added to, what was read.
  Serializable,
};

}  // namespace bergy
