#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "expr/predicate.h"
#include "format/partition_spec.h"

namespace bergy {

// A predicate bound to a schema: fields by id, constants in their field's type, and no NOT.
// The default matches every row.
struct Filter {
  struct Test {
    int32_t field_id = 0;
    Type type;
    Op op = Op::Eq;
    // Never null or NaN. Sorted and distinct for `In` and `NotIn`.
    std::vector<Value> values;
  };
  struct And {
    std::vector<Filter> operands;
  };
  struct Or {
    std::vector<Filter> operands;
  };

  std::variant<bool, Test, And, Or> node = true;

  bool is_always(bool result) const {
    const bool* constant = std::get_if<bool>(&node);
    return constant != nullptr && *constant == result;
  }
};

// Throws for a missing column, with the nearest name, or a constant that cannot be compared with
// it. A constant beyond the column's range or precision gives the exact equivalent test.
Filter bind_predicate(const Predicate& predicate, const Schema& schema);

// These fold constants.
Filter all_of(std::vector<Filter> operands);
Filter any_of(std::vector<Filter> operands);
// Matches exactly the rows that `filter` does not.
Filter negate(const Filter& filter);

// Sorted and distinct.
std::vector<int32_t> field_ids_of(const Filter& filter);

// Whether one value, which may be null, passes.
bool matches(const Filter::Test& test, const ValueView& value);

// Filters on partition field ids. A partition that may hold a matching row passes the inclusive
// one; a partition passes the strict one only if all its rows match.
Filter project_inclusive(const Filter& filter, const PartitionSpec& spec);
Filter project_strict(const Filter& filter, const PartitionSpec& spec);

// Whether a partition of `spec` passes such a projection.
bool matches(const Filter& projected, const PartitionSpec& spec, const Partition& partition);

std::string to_string(const Filter& filter, const Schema& schema);

}  // namespace bergy
