#pragma once

#include <string_view>

namespace bergy {

// Throws `InvalidArgument` when `key` is a standard table property that cannot take `value`, or a
// reserved name. Any other key takes any value.
void check_table_property(std::string_view key, std::string_view value);

}  // namespace bergy
