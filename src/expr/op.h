#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <span>

#include "expr/predicate.h"

// What each operator means, for rows and bounds alike. An ordinary value is neither null nor NaN.
namespace bergy {

// As the REST protocol spells them, in the order of `Op`.
inline constexpr std::array<std::string_view, 14> kRestOpNames = {
    "is-null", "not-null", "is-nan", "not-nan", "lt",     "lt-eq",       "gt",
    "gt-eq",   "eq",       "not-eq", "in",      "not-in", "starts-with", "not-starts-with"};

constexpr bool is_ordering(Op op) { return op >= Op::Lt && op <= Op::GtEq; }
constexpr bool is_unary(Op op) { return op <= Op::NotNan; }
constexpr bool is_negative(Op op) {
  return op == Op::NotEq || op == Op::NotIn || op == Op::NotStartsWith;
}

constexpr bool passes_null(Op op) {
  return op == Op::IsNull || op == Op::NotNan || is_negative(op);
}
constexpr bool passes_nan(Op op) { return op == Op::IsNan || op == Op::NotNull || is_negative(op); }

// Passes the ordinary values that `op` does not. But for the orderings, null and NaN as well.
constexpr Op opposite(Op op) {
  switch (op) {
      // clang-format off
    case Op::IsNull: return Op::NotNull;
    case Op::NotNull: return Op::IsNull;
    case Op::IsNan: return Op::NotNan;
    case Op::NotNan: return Op::IsNan;
    case Op::Lt: return Op::GtEq;
    case Op::LtEq: return Op::Gt;
    case Op::Gt: return Op::LtEq;
    case Op::GtEq: return Op::Lt;
    case Op::Eq: return Op::NotEq;
    case Op::NotEq: return Op::Eq;
    case Op::In: return Op::NotIn;
    case Op::NotIn: return Op::In;
    case Op::StartsWith: return Op::NotStartsWith;
    case Op::NotStartsWith: return Op::StartsWith;
      // clang-format on
  }
  return op;
}

inline bool is_nan(const ValueView& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && std::isnan(*number);
}

// The order of ordinary values in predicates. Unlike in `compare`, -0.0 equals +0.0.
inline std::partial_ordering order(const ValueView& value, const Value& constant) {
  if (value.index() != constant.index()) return std::partial_ordering::unordered;
  if (const auto* number = std::get_if<int64_t>(&value))
    return *number <=> std::get<int64_t>(constant);
  if (const auto* bytes = std::get_if<std::string_view>(&value))
    return *bytes <=> std::get<std::string>(constant);
  if (const auto* real = std::get_if<double>(&value)) return *real <=> std::get<double>(constant);
  return compare(value, view_of(constant));
}

// The first of the sorted `constants` that is not below `value`, or null.
inline const Value* first_not_below(std::span<const Value> constants, const ValueView& value) {
  const auto found = std::ranges::partition_point(
      constants, [&](const Value& constant) { return order(value, constant) > 0; });
  return found != constants.end() ? &*found : nullptr;
}

inline bool is_among(std::span<const Value> constants, const ValueView& value) {
  const Value* found = first_not_below(constants, value);
  return found != nullptr && order(value, *found) == 0;
}

}  // namespace bergy
