#pragma once

#include <string>
#include <string_view>

#include "format/schema.h"

namespace bergy {

// The nearest type that Hive and Glue have, for other tools to show. No reader goes by it.
std::string to_hive_type(const Type& type);

// As Spark maps it, without field ids. Throws `Unsupported` for one that Iceberg lacks.
Type parse_hive_type(std::string_view text);

}  // namespace bergy
