#pragma once

#include <functional>

#include "expr/filter.h"

namespace bergy {

// Whether `filter` holds when each of its tests is what `decide` says.
template <typename Decide>
bool evaluate(const Filter& filter, const Decide& decide) {
  if (const auto* test = std::get_if<Filter::Test>(&filter.node)) return decide(*test);
  if (const auto* all = std::get_if<Filter::And>(&filter.node)) {
    for (const Filter& operand : all->operands) {
      if (!evaluate(operand, decide)) return false;
    }
    return true;
  }
  if (const auto* any = std::get_if<Filter::Or>(&filter.node)) {
    for (const Filter& operand : any->operands) {
      if (evaluate(operand, decide)) return true;
    }
    return false;
  }
  return std::get<bool>(filter.node);
}

// `filter` with each test replaced, and constants folded.
Filter replace_tests(const Filter& filter,
                     const std::function<Filter(const Filter::Test&)>& replace);

// `In`, or `NotIn` when `negated`, in its simplest form. `values` may be in any order.
Filter membership(int32_t field_id, const Type& type, std::vector<Value> values,
                  bool negated = false);

}  // namespace bergy
