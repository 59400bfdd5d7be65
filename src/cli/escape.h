#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text made safe for each of the output formats. Those that take `start` rewrite the end of `out`
// from there, which seldom needs more than a look.
namespace bergy::cli {

// Bytes that are not UTF-8 become U+FFFD.
void quote_json(std::string& out, size_t start);

// Quotes only where RFC 4180 needs it, and empty text, which would pass for null.
void quote_csv(std::string& out, size_t start);

// As one word of a POSIX shell.
std::string quote_for_shell(std::string_view text);

struct Printable {
  std::string text;
  size_t width = 0;  // In a terminal's columns.
};

// Control characters, and bytes that are not UTF-8, become `\n`, `\x1b`, `\u202e` and the like, so
// that data cannot steer a terminal.
Printable make_printable(std::string_view text);

}  // namespace bergy::cli
