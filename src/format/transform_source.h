#pragma once

#include "format/schema.h"
#include "format/transform.h"

namespace bergy {

// Refuses a column that a partition or sort field cannot apply `transform` to. `action` is
// "partition" or "sort".
void validate_source(const Schema& schema, int32_t source_id, const Transform& transform,
                     std::string_view action);

}  // namespace bergy
