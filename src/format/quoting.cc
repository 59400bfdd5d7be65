#include "format/quoting.h"

#include <algorithm>

namespace bergy {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_word(std::string_view text) {
  return !text.empty() && (text.front() < '0' || text.front() > '9') &&
         std::ranges::all_of(text, is_word_character);
}

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

std::optional<std::string> take_quoted(std::string_view& text) {
  std::string content;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front() && (++i == text.size() || text[i] != text.front())) {
      text.remove_prefix(i);
      return content;
    }
    content += text[i];
  }
  return std::nullopt;
}

}  // namespace bergy
