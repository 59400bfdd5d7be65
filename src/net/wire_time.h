#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Instants as services spell them, to and from milliseconds since the Unix epoch.
namespace bergy {

// "20150830T123600Z".
std::string format_compact_time(int64_t time_ms);
// "Sun, 30 Aug 2015 12:36:00 GMT".
std::string format_http_time(int64_t time_ms);

// Reads the form of HTTP, and ISO 8601 with or without a fraction and an offset.
std::optional<int64_t> parse_wire_time(std::string_view text);

}  // namespace bergy
