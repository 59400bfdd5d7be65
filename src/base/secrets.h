#pragma once

#include <string_view>

// Guesses at what must not be shown or saved. They err towards hiding.
namespace bergy {

// Whether `text` has a word such as "password" or "access-key", in any spelling.
bool names_a_secret(std::string_view text);
// Whether it has a password in a URI, or a setting such as "sig=".
bool holds_a_secret(std::string_view text);

}  // namespace bergy
