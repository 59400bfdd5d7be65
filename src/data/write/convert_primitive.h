#pragma once

#include "data/write/batches.h"
#include "format/type.h"

namespace bergy {

// The same values in an array of `target`, which is `to_arrow(type)`, for a type that is not
// nested. Null when nothing of the array's type converts. Throws for a value that would change.
ArrayPtr convert_primitive(const ArrayPtr& array, const Type& type, const ArrowType& target);

}  // namespace bergy
