#pragma once

#include <span>
#include <string>
#include <string_view>

#include "avro/schema.h"
#include "format/type.h"

namespace bergy::avro {

// A name that Avro accepts, spelled as Java spells it: "a.b" is "a_x2Eb", "1st" is "_1st".
std::string sanitize_name(std::string_view name);

// The specification's mapping, with field ids. Whatever is optional is a union of null and the
// value, in that order, except that unknown is null alone. Maps with string keys are Avro's own.
Node to_avro(std::span<const Field> fields, std::string record_name);

// The reverse, also for schemas from outside Iceberg. A field without an id gets 0; an enum is a
// string; milliseconds become microseconds. Throws `Unsupported` for a union of several types.
Type to_iceberg(const Node& node);

}  // namespace bergy::avro
