#include "base/expansion.h"

#include <algorithm>

namespace bergy {

size_t ExpansionLimit::most_for(size_t stored) const {
  return std::max(free_bytes, stored * kRatio);
}

void ExpansionLimit::check(ErrorKind kind, size_t stored, size_t expanded) const {
  if (expanded <= most_for(stored)) return;
  throw Error(kind,
              format_text("{} bytes expand to over {} MiB and over {} times their size, which is "
                          "beyond Bergy's limit",
                          stored, free_bytes >> 20, kRatio),
              {.hint = "If the content is sound, write it without compression."});
}

}  // namespace bergy
