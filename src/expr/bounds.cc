#include "expr/bounds.h"

#include <algorithm>
#include <array>

#include "expr/file_bounds.h"
#include "expr/filter_tree.h"
#include "expr/op.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

constexpr size_t kUuidSize = 16;

bool is_known(const ValueView& bound) { return bound.index() != 0; }

bool is_inverted(const ValueView& lower, const ValueView& upper) {
  if (!is_known(lower) || !is_known(upper)) return false;
  if (const auto* number = std::get_if<int64_t>(&lower)) return *number > std::get<int64_t>(upper);
  if (const auto* real = std::get_if<double>(&lower)) return *real > std::get<double>(upper);
  return compare(lower, upper) > 0;
}

bool are_trustworthy(const Bounds& bounds, const Value& constant) {
  const auto is_usable = [&](const ValueView& bound) {
    return !is_known(bound) || (bound.index() == constant.index() && !is_nan(bound));
  };
  return is_usable(bounds.lower) && is_usable(bounds.upper) &&
         !is_inverted(bounds.lower, bounds.upper);
}

// How the start of `bound` compares with `prefix`.
std::strong_ordering order_of_start(const ValueView& bound, const Value& prefix) {
  const auto& text = std::get<std::string>(prefix);
  return std::get<std::string_view>(bound).substr(0, text.size()) <=> text;
}

// Whether some value from `lower` to `upper` passes.
bool range_might_pass(Op op, std::span<const Value> values, const ValueView& lower,
                      const ValueView& upper) {
  const Value& value = values.front();
  const bool has_lower = is_known(lower);
  const bool has_upper = is_known(upper);
  switch (op) {
    case Op::Lt: return !has_lower || order(lower, value) < 0;
    case Op::LtEq: return !has_lower || order(lower, value) <= 0;
    case Op::Gt: return !has_upper || order(upper, value) > 0;
    case Op::GtEq: return !has_upper || order(upper, value) >= 0;
    case Op::Eq:
    case Op::In: {
      const Value* least = has_lower ? first_not_below(values, lower) : &value;
      return least != nullptr && (!has_upper || order(upper, *least) >= 0);
    }
    case Op::NotEq:
    case Op::NotIn: return !has_lower || lower != upper || !is_among(values, lower);
    case Op::StartsWith:
      return (!has_lower || order_of_start(lower, value) <= 0) &&
             (!has_upper || order_of_start(upper, value) >= 0);
    case Op::NotStartsWith:
      return !has_lower || !has_upper || order_of_start(lower, value) != 0 ||
             order_of_start(upper, value) != 0;
    case Op::IsNull:
    case Op::NotNull:
    case Op::IsNan:
    case Op::NotNan: break;
  }
  return true;
}

// Java orders UUIDs as two signed longs, and bounds do not say who wrote them. Bounds in the right
// order for both differ in meaning only among UUIDs that share a bound's first half, so they are
// widened to take those in.
bool uuids_might_pass(Op op, std::span<const Value> values, const Bounds& bounds) {
  const auto* lower = std::get_if<std::string_view>(&bounds.lower);
  const auto* upper = std::get_if<std::string_view>(&bounds.upper);
  if (lower == nullptr || upper == nullptr || lower->size() != kUuidSize ||
      upper->size() != kUuidSize)
    return true;
  if (*lower == *upper) return range_might_pass(op, values, *lower, *upper);
  std::array<char, kUuidSize> least{};
  std::array<char, kUuidSize> greatest{};
  greatest.fill('\xFF');
  std::copy_n(lower->begin(), kUuidSize / 2, least.begin());
  std::copy_n(upper->begin(), kUuidSize / 2, greatest.begin());
  return range_might_pass(op, values, std::string_view(least), std::string_view(greatest));
}

// Whether an ordinary value within `bounds` might pass `op` with the constants of `test`.
bool value_might_pass(Op op, const Filter::Test& test, const Bounds& bounds) {
  if (!bounds.may_have_value) return false;
  if (is_unary(op)) return op == Op::NotNull || op == Op::NotNan;
  if (test.values.empty()) return is_negative(op);
  if (!are_trustworthy(bounds, test.values.front())) return true;
  if (test.type.kind == TypeKind::Uuid) return uuids_might_pass(op, test.values, bounds);
  return range_might_pass(op, test.values, bounds.lower, bounds.upper);
}

bool some_row_might_pass(const Filter::Test& test, const Bounds& bounds) {
  return (bounds.may_have_null && passes_null(test.op)) ||
         (bounds.may_have_nan && test.type.is_floating() && passes_nan(test.op)) ||
         value_might_pass(test.op, test, bounds);
}

bool some_row_might_fail(const Filter::Test& test, const Bounds& bounds) {
  return (bounds.may_have_null && !passes_null(test.op)) ||
         (bounds.may_have_nan && test.type.is_floating() && !passes_nan(test.op)) ||
         value_might_pass(opposite(test.op), test, bounds);
}

template <typename Bytes>
ValueView decode_bound(const Type& type, const std::optional<Bytes>& bytes) {
  return bytes ? decode_value(type, *bytes) : ValueView();
}

Bounds bounds_in(const DataFile& file, const Filter::Test& test) {
  return file_bounds(test.type, file, test.field_id);
}

}  // namespace

bool might_match(const Filter& filter, const BoundsOf& bounds_of) {
  return evaluate(
      filter, [&](const Filter::Test& test) { return some_row_might_pass(test, bounds_of(test)); });
}

bool must_match(const Filter& filter, const BoundsOf& bounds_of) {
  return evaluate(filter, [&](const Filter::Test& test) {
    return !some_row_might_fail(test, bounds_of(test));
  });
}

Bounds bounds_from(const Type& type, const MetricsView& metrics) {
  Bounds bounds{.lower = decode_bound(type, metrics.lower_bound),
                .upper = decode_bound(type, metrics.upper_bound),
                .may_have_null = metrics.null_count != 0,
                .may_have_nan = type.is_floating() && metrics.nan_count != 0};
  const int64_t nulls = metrics.null_count.value_or(0);
  const int64_t nans = bounds.may_have_nan ? metrics.nan_count.value_or(0) : 0;
  const int64_t all = metrics.value_count.value_or(0);
  const bool counts_leave_none = all > 0 && nulls >= 0 && nans >= 0 && all - nulls == nans;
  bounds.may_have_value = !counts_leave_none;
  return bounds;
}

Bounds bounds_from(const Type& type, const PartitionSummary& summary) {
  // Bounds are left out when every value is null or NaN. If it cannot be that, they are unknown.
  const bool has_bound = summary.lower_bound || summary.upper_bound;
  return {.lower = decode_bound(type, summary.lower_bound),
          .upper = decode_bound(type, summary.upper_bound),
          .may_have_null = summary.contains_null,
          .may_have_nan = type.is_floating() && summary.contains_nan != false,
          .may_have_value = has_bound || (!summary.contains_null && summary.contains_nan != true)};
}

Bounds bounds_from_constant(const ValueView& value) {
  const bool is_ordinary = is_known(value) && !is_nan(value);
  const ValueView bound = is_ordinary ? value : ValueView();
  return {bound, bound, !is_known(value), is_nan(value), is_ordinary};
}

bool might_match(const Filter& filter, const DataFile& file) {
  return evaluate(filter, [&](const Filter::Test& test) {
    return some_row_might_pass(test, bounds_in(file, test));
  });
}

bool must_match(const Filter& filter, const DataFile& file) {
  return evaluate(filter, [&](const Filter::Test& test) {
    return !some_row_might_fail(test, bounds_in(file, test));
  });
}

}  // namespace bergy
