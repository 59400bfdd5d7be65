#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace bergy {

using Properties = std::map<std::string, std::string, std::less<>>;

// Each returns `fallback` when the key is absent, and names the key when its value is malformed.
std::string text_property(const Properties& properties, std::string_view key,
                          std::string_view fallback = "");
int64_t integer_property(const Properties& properties, std::string_view key, int64_t fallback);
bool boolean_property(const Properties& properties, std::string_view key, bool fallback);

// "512MB", "1.5GiB", "4096". Units are powers of 1024.
int64_t parse_byte_size(std::string_view text);
std::string format_byte_size(int64_t bytes);

// "30s", "5m", "12h", "3d".
std::chrono::milliseconds parse_duration(std::string_view text);

}  // namespace bergy
