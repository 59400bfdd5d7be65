#include "server/displayable.h"

#include <algorithm>
#include <bit>

#include "format/json_reader.h"

namespace bergy::server {

std::string displayable(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes && is_utf8(text)) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    const int length = std::max(1, std::countl_one(static_cast<unsigned char>(text.front())));
    const bool is_valid = is_utf8(text.substr(0, length));
    const std::string_view character = is_valid ? text.substr(0, length) : "\uFFFD";
    if (shown.size() + character.size() > max_bytes) return shown + "…";
    shown += character;
    text.remove_prefix(is_valid ? length : 1);
  }
  return shown;
}

}  // namespace bergy::server
