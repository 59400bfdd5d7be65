#include "base/properties.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"

namespace bergy {
namespace {

struct Quantity {
  double amount = 0;
  std::string unit;
};

// In bytes or milliseconds. Anything below it fits 64 bits.
constexpr double kLargestQuantity = 0x1p62;

std::optional<Quantity> parse_quantity(std::string_view text) {
  Quantity quantity;
  const auto [end, status] =
      std::from_chars(text.begin(), text.end(), quantity.amount, std::chars_format::fixed);
  if (status != std::errc() || !std::isfinite(quantity.amount) || quantity.amount < 0) return {};
  quantity.unit = to_lower(trim({end, text.end()}));
  return quantity;
}

}  // namespace

std::string text_property(const Properties& properties, std::string_view key,
                          std::string_view fallback) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::string(fallback) : found->second;
}

int64_t integer_property(const Properties& properties, std::string_view key, int64_t fallback) {
  const auto found = properties.find(key);
  if (found == properties.end()) return fallback;
  if (const auto value = parse_integer(trim(found->second))) return *value;
  fail(ErrorKind::InvalidArgument, "property '{}' must be a whole number, not '{}'", key,
       found->second);
}

bool boolean_property(const Properties& properties, std::string_view key, bool fallback) {
  const auto found = properties.find(key);
  if (found == properties.end()) return fallback;
  if (equals_ignoring_case(found->second, "true")) return true;
  if (equals_ignoring_case(found->second, "false")) return false;
  fail(ErrorKind::InvalidArgument, "property '{}' must be true or false, not '{}'", key,
       found->second);
}

int64_t parse_byte_size(std::string_view text) {
  if (const auto quantity = parse_quantity(trim(text))) {
    double bytes = quantity->amount;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
      const std::string& unit = quantity->unit;
      const bool matches =
          unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
      if (matches && bytes < kLargestQuantity) return static_cast<int64_t>(bytes);
      bytes *= 1024;
    }
  }
  throw Error(ErrorKind::InvalidArgument, format_text("'{}' is not a size", text),
              {.hint = "Write a size like 512MB or 2GB."});
}

std::string format_byte_size(int64_t bytes) {
  if (bytes < 1024) return format_text("{} B", bytes);
  constexpr std::array kUnits = {"KB", "MB", "GB", "TB", "PB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return format_text("{:.1f} {}", amount, kUnits[unit]);
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 4> kUnits = {
      {{"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}}};
  if (const auto quantity = parse_quantity(trim(text))) {
    for (const auto& [unit, milliseconds] : kUnits) {
      const double total = quantity->amount * milliseconds;
      if (quantity->unit == unit && total < kLargestQuantity) {
        return std::chrono::milliseconds(std::llround(total));
      }
    }
  }
  throw Error(ErrorKind::InvalidArgument, format_text("'{}' is not a duration", text),
              {.hint = "Write a duration like 30s, 5m, 12h or 3d."});
}

}  // namespace bergy
