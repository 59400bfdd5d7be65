#pragma once

#include <string>

#include "format/type.h"
#include "sql/cursor.h"

namespace bergy::sql {

// In Spark's spelling or the standard one. Nested fields get no ids.
Type parse_type(Cursor& in);

// A spelling that `parse_type` reads back.
std::string type_name(const Type& type);

}  // namespace bergy::sql
