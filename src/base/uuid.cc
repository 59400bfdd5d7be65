#include "base/uuid.h"

#include <array>
#include <bit>

#include "base/runtime.h"
#include "base/text.h"

namespace bergy {
namespace {

constexpr std::array<size_t, 4> kDashes = {8, 13, 18, 23};

}  // namespace

std::string random_uuid(Random& random) {
  auto bytes = std::bit_cast<std::array<char, 16>>(std::array{random.next(), random.next()});
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return format_uuid({bytes.data(), bytes.size()});
}

std::string format_uuid(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const size_t dash : kDashes) {
    if (dash < text.size()) text.insert(dash, 1, '-');
  }
  return text;
}

std::optional<std::string> parse_uuid(std::string_view text) {
  if (text.size() != 36) return std::nullopt;
  std::string hex(text);
  for (size_t i = kDashes.size(); i-- > 0;) {
    if (hex[kDashes[i]] != '-') return std::nullopt;
    hex.erase(kDashes[i], 1);
  }
  return from_hex(hex);
}

}  // namespace bergy
