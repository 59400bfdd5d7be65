#pragma once

#include <clocale>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Text made safe for each of the output formats. Those that take `start` rewrite the end of `out`
// from there, which seldom needs more than a look.
namespace bergy::cli {

// Bytes that are not UTF-8 become U+FFFD.
void quote_json(std::string& out, size_t start);

// Quotes what RFC 4180 must, padded text, and empty text, which would pass for null.
void quote_csv(std::string& out, size_t start);

// The same for a spreadsheet: text that it would run as a formula gets a `'` in front.
void quote_csv_as_text(std::string& out, size_t start);

// As one word of a POSIX shell.
std::string quote_for_shell(std::string_view text);

struct Printable {
  std::string text;
  size_t width = 0;  // In a terminal's columns.
};

// Control characters, and bytes that are not UTF-8, become `\n`, `\x1b`, `\u202e` and the like, so
// that data cannot steer a terminal.
Printable make_printable(std::string_view text);

// Lines of at most `width` columns, each as full as it can be. At least one.
std::vector<Printable> wrap_anywhere(const Printable& printable, size_t width);
// The same, but broken after a space or a comma where one is near the end.
std::vector<Printable> wrap_words(const Printable& printable, size_t width);

// While it lives, this thread's characters are UTF-8, whatever the user's locale is.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace bergy::cli
