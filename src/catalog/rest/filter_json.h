#pragma once

#include "expr/filter.h"
#include "format/json_writer.h"

namespace bergy::rest {

// Writes a predicate, on the names in `schema`, that every row matching `filter` passes. Tests that
// a server might judge otherwise than Bergy does are left out.
void write_filter(JsonWriter& out, const Filter& filter, const Schema& schema);

}  // namespace bergy::rest
