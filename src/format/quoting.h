#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bergy {

inline bool is_name_quote(char c) { return c == '"' || c == '`'; }

// Letters, digits, the underscore, and everything beyond ASCII.
bool is_word_character(char c);
// Made of those, and not starting with a digit.
bool is_word(std::string_view text);

// `text` between two of `mark`, which is doubled inside it.
std::string quote(std::string_view text, char mark);
// The reverse, for the mark that `text` starts with, and advances `text`. Nothing when unclosed.
std::optional<std::string> take_quoted(std::string_view& text);

}  // namespace bergy
