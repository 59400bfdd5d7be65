#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace bergy {

__extension__ using Int128 = __int128;

// One value in its physical form. What it means depends on a `Type` kept beside it, so widening
// int to long, float to double, or a decimal's precision changes no value.
//
//   monostate      null
//   bool           boolean
//   int64_t        int, long; date in days; time in microseconds; timestamps in their own unit
//   double         float, double
//   Int128         decimal, unscaled
//   string         string; the bytes of binary, fixed, uuid (big-endian), geometry, geography
//   vector<Value>  struct by position; list; map as key, value, key, value...
struct Value
    : std::variant<std::monostate, bool, int64_t, double, Int128, std::string, std::vector<Value>> {
  using variant::variant;

  bool is_null() const { return index() == 0; }
};

// A primitive value that borrows its bytes.
using ValueView = std::variant<std::monostate, bool, int64_t, double, Int128, std::string_view>;

// A nested value has no view, and gives null.
ValueView view_of(const Value& value);
Value to_value(const ValueView& view);

// The specification's sort order, for values of one type: null first, bytes unsigned,
// -0.0 before +0.0, NaN last and equal to itself.
std::strong_ordering compare(const ValueView& a, const ValueView& b);

// Identity in that same order, so that values can be keys.
bool operator==(const Value& a, const Value& b);
std::strong_ordering operator<=>(const Value& a, const Value& b);
size_t hash_of(const Value& value);

// Spelled out, or the compiler tries `std::variant`'s, whose constraints recurse through the
// vector.
inline bool operator<(const Value& a, const Value& b) { return (a <=> b) < 0; }
inline bool operator>(const Value& a, const Value& b) { return (a <=> b) > 0; }
inline bool operator<=(const Value& a, const Value& b) { return (a <=> b) <= 0; }
inline bool operator>=(const Value& a, const Value& b) { return (a <=> b) >= 0; }

}  // namespace bergy
