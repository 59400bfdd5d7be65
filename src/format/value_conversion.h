#pragma once

#include <optional>

#include "format/type.h"

namespace bergy {

// Where a value falls among those of a type that may not hold it.
struct Placement {
  std::optional<Value> floor;  // The greatest that is not above it. Absent when all are above.
  bool exact = false;
};

// As `convert_value` for a value other than null, but one beyond the range or precision of `to` is
// no error. A float or double is placed exactly; text and other numbers take the nearest of those.
Placement place_value(const Value& value, const Type& from, const Type& to);

// Whether `value` has the form of `type` and lies in its range. Null does.
bool is_value_of(const Type& type, const Value& value);

}  // namespace bergy
