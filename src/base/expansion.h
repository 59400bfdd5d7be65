#pragma once

#include <cstddef>

#include "base/error.h"

// How far stored bytes may expand, so that a small file cannot stand for an immense one.
namespace bergy {

struct ExpansionLimit {
  static constexpr size_t kRatio = 200;

  // Up to here any ratio is allowed.
  size_t free_bytes = 0;

  size_t most_for(size_t stored) const;
  // `kind` is `Corrupt` for a reader. A writer asks too, so that it leaves nothing unreadable.
  void check(ErrorKind kind, size_t stored, size_t expanded) const;
};

// For what is decompressed in one piece, which may be one large value.
inline constexpr ExpansionLimit kBufferExpansion{size_t{256} << 20};
// For the whole of a file whose content becomes objects in memory.
inline constexpr ExpansionLimit kMetadataExpansion{size_t{64} << 20};

}  // namespace bergy
