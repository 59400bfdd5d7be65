#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bergy::server {

// Text from a stored file, fit for JSON: bytes that are not UTF-8 become U+FFFD, and "…" stands for
// whatever lies beyond `max_bytes`.
std::string displayable(std::string_view text, size_t max_bytes = 4000);

}  // namespace bergy::server
