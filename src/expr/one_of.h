#pragma once

#include <set>

#include "expr/filter.h"

namespace bergy {

// Passes every row whose field holds one of `values`, null among them. It may pass others too.
Filter one_of(int32_t field_id, const Type& type, const std::set<Value>& values);

}  // namespace bergy
