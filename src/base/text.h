#pragma once

#include <cstdint>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bergy {

std::string format_arguments(std::string_view pattern, std::format_args arguments);

// `std::format`, with the formatting engine compiled once rather than in every caller.
template <typename... Args>
std::string format_text(std::format_string<const Args&...> pattern, const Args&... args) {
  return format_arguments(pattern.get(), std::make_format_args(args...));
}

// Letter case is folded for ASCII only.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

// The whole of `text` as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);

// Escapes everything but letters, digits and `-._~`.
std::string percent_encode(std::string_view text);

// Of fields, or of anything else that has a `name`.
template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.emplace_back(item.name);
  return names;
}

// "Did you mean 'x'?" for the nearest candidate, or "" when none is near.
std::string suggest_nearest(std::string_view name, std::span<const std::string> candidates);

}  // namespace bergy
