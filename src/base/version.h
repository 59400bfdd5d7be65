#pragma once

#include <string_view>

namespace bergy {

// This build's release, such as "0.1.0".
std::string_view version();

}  // namespace bergy
