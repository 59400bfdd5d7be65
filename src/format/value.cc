#include "format/value.h"

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"

namespace bergy {
namespace {

std::strong_ordering compare_doubles(double a, double b) {
  if (a < b) return std::strong_ordering::less;
  if (a > b) return std::strong_ordering::greater;
  if (a == b) return std::signbit(b) <=> std::signbit(a);
  return std::isnan(a) <=> std::isnan(b);
}

size_t combine(size_t seed, size_t hash) {
  const uint64_t mixed = (seed ^ hash) * 0x9E3779B97F4A7C15ULL;
  return mixed ^ (mixed >> 32);
}

}  // namespace

ValueView view_of(const Value& value) {
  return std::visit(Overloaded{
                        [](const std::string& text) { return ValueView(std::string_view(text)); },
                        [](const std::vector<Value>&) { return ValueView(); },
                        [](const auto& scalar) { return ValueView(scalar); },
                    },
                    value);
}

Value to_value(const ValueView& view) {
  return std::visit(Overloaded{
                        [](std::string_view text) { return Value(std::string(text)); },
                        [](auto scalar) { return Value(scalar); },
                    },
                    view);
}

std::strong_ordering compare(const ValueView& a, const ValueView& b) {
  if (a.index() != b.index()) return a.index() <=> b.index();
  return std::visit(
      Overloaded{
          [&](double x) { return compare_doubles(x, std::get<double>(b)); },
          [&]<typename T>(T x) -> std::strong_ordering { return x <=> std::get<T>(b); },
      },
      a);
}

bool operator==(const Value& a, const Value& b) { return (a <=> b) == 0; }

std::strong_ordering operator<=>(const Value& a, const Value& b) {
  if (a.index() != b.index()) return a.index() <=> b.index();
  const auto* left = std::get_if<std::vector<Value>>(&a);
  if (left == nullptr) return compare(view_of(a), view_of(b));
  const auto& right = std::get<std::vector<Value>>(b);
  for (size_t i = 0; i < std::min(left->size(), right.size()); ++i) {
    if (const auto order = (*left)[i] <=> right[i]; order != 0) return order;
  }
  return left->size() <=> right.size();
}

size_t hash_of(const Value& value) {
  const size_t hash = std::visit(
      Overloaded{
          [](std::monostate) -> size_t { return 0; },
          [](bool flag) -> size_t { return flag ? 1 : 0; },
          [](int64_t number) { return static_cast<size_t>(number); },
          [](double number) { return std::isnan(number) ? 1 : std::hash<double>()(number); },
          [](Int128 number) {
            return combine(static_cast<size_t>(number), static_cast<size_t>(number >> 64));
          },
          [](const std::string& bytes) { return std::hash<std::string>()(bytes); },
          [](const std::vector<Value>& items) {
            size_t seed = items.size();
            for (const Value& item : items) seed = combine(seed, hash_of(item));
            return seed;
          },
      },
      value);
  return combine(value.index(), hash);
}

}  // namespace bergy
