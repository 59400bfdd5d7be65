#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bergy {

std::string to_base64(std::string_view bytes);
// With `-` and `_`, and without padding.
std::string to_base64_url(std::string_view bytes);
// Reads both alphabets, padded or not.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace bergy
