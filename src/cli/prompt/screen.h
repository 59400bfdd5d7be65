#pragma once

#include <termios.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// What the line editor must know of the terminal on standard error, beyond what libedit does.
namespace bergy::cli {

size_t screen_width();

// How many rows `text` takes, with the cursor after it.
size_t rows_of(std::string_view text);

// From the start of the row below them.
void erase_rows(size_t count);

// In columns, with a count of the rest if there are many.
void list_words(std::span<const std::string> words);

// While it lives, the terminal marks pasted text, so that its tabs and line breaks are no keys.
class EditingMode {
 public:
  explicit EditingMode(int keyboard);
  EditingMode(const EditingMode&) = delete;
  EditingMode& operator=(const EditingMode&) = delete;
  ~EditingMode();

  // For a terminal that libedit has set up. A shell takes it back at Ctrl-Z and returns it in its
  // own mode: then this sets it up again, and gives true.
  bool regain();

 private:
  int keyboard_;
  std::optional<termios> raw_;
};

}  // namespace bergy::cli
