#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bergy {

class Random;

// A version 4 UUID as text.
std::string random_uuid(Random& random);

// Between a UUID's 16 big-endian bytes and its 8-4-4-4-12 text.
std::string format_uuid(std::string_view bytes);
std::optional<std::string> parse_uuid(std::string_view text);

}  // namespace bergy
