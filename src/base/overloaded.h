#pragma once

namespace bergy {

// One visitor from a lambda for each alternative of a variant.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace bergy
