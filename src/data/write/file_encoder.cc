#include "data/write/file_encoder.h"

#include <charconv>

namespace bergy {

int64_t positive_property(const Properties& properties, std::string_view key, int64_t fallback) {
  const int64_t value = integer_property(properties, key, fallback);
  if (value > 0) return value;
  fail(ErrorKind::InvalidArgument, "property '{}' must be above zero, not {}", key, value);
}

double probability_property(const Properties& properties, std::string_view key, double fallback) {
  if (!properties.contains(key)) return fallback;
  const std::string text(trim(text_property(properties, key)));
  double value = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr == end && value > 0 && value < 1) return value;
  fail(ErrorKind::InvalidArgument, "property '{}' must lie between 0 and 1, not '{}'", key, text);
}

std::optional<int> level_property(const Properties& properties, std::string_view key) {
  if (!properties.contains(key)) return {};
  const int64_t level = integer_property(properties, key, 0);
  if (level >= -22 && level <= 22) return static_cast<int>(level);
  fail(ErrorKind::InvalidArgument, "property '{}' is no level of compression: {}", key, level);
}

std::string choice_property(const Properties& properties, std::string_view key,
                            const std::vector<std::string>& choices) {
  std::string value = to_lower(trim(text_property(properties, key, choices.front())));
  if (std::ranges::contains(choices, value)) return value;
  fail(ErrorKind::InvalidArgument, "property '{}' must be one of {}, not '{}'", key,
       join(choices, ", "), value);
}

}  // namespace bergy
