#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sql_input.h"

namespace bergy::cli {

// What may stand in place of the bytes from `start` to the cursor.
struct Completions {
  size_t start = 0;
  std::vector<std::string> words;
};

// Edits UTF-8 text of any number of lines with libedit, drawing on standard error.
class LineEditor {
 public:
  struct Language {
    std::string continuation;  // The prompt of every line but the first.
    // Whether Enter ends the text, or only its line.
    std::function<bool(std::string_view text)> is_ready;
    // Must not throw.
    std::function<Completions(std::string_view text, size_t cursor)> complete;
  };

  // Whether standard error is a terminal that can move its cursor.
  static bool can_draw();

  LineEditor(SqlInput& keyboard, Language language);
  ~LineEditor();

  // Nothing at the end of the input. Throws `Cancelled` at Ctrl-C.
  std::optional<std::string> read(std::string_view prompt);
  // Adds to what Up and Ctrl-R find. False if it is the latest entry already.
  bool remember(const std::string& text);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bergy::cli
