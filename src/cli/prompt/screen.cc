#include "cli/prompt/screen.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "base/text.h"
#include "cli/destination.h"
#include "cli/escape.h"

namespace bergy::cli {
namespace {

constexpr size_t kUsualWidth = 80;
constexpr size_t kTabStop = 8;
constexpr size_t kMostListed = 120;
constexpr const char* kMarkPastes = "\x1b[?2004h";
constexpr const char* kLeavePastes = "\x1b[?2004l";

size_t rows_of_line(std::string_view line, size_t width) {
  std::string expanded;
  for (const char c : line) {
    if (c == '\t') {
      expanded.append(kTabStop - (make_printable(expanded).width % kTabStop), ' ');
    } else {
      expanded += c;
    }
  }
  return wrap_anywhere(make_printable(expanded + ' '), width).size();
}

}  // namespace

size_t screen_width() { return terminal_width(STDERR_FILENO).value_or(kUsualWidth); }

size_t rows_of(std::string_view text) {
  size_t rows = 0;
  for (const std::string& line : split(text, '\n')) rows += rows_of_line(line, screen_width());
  return rows;
}

void erase_rows(size_t count) { std::fputs(format_text("\x1b[{}A\x1b[J", count).c_str(), stderr); }

void list_words(std::span<const std::string> words) {
  std::vector<Printable> shown;
  size_t width = 0;
  for (const std::string& word : words.first(std::min(words.size(), kMostListed))) {
    width = std::max(width, shown.emplace_back(make_printable(trim(word))).width + 2);
  }
  const size_t columns = std::max<size_t>(screen_width() / width, 1);
  const size_t rows = (shown.size() + columns - 1) / columns;
  for (size_t row = 0; row < rows; ++row) {
    std::string line;
    for (size_t index = row; index < shown.size(); index += rows) {
      line += shown[index].text + std::string(width - shown[index].width, ' ');
    }
    report(trim(line));
  }
  if (words.size() > shown.size()) report(format_text("and {} more", words.size() - shown.size()));
}

EditingMode::EditingMode(int keyboard) : keyboard_(keyboard) { std::fputs(kMarkPastes, stderr); }

EditingMode::~EditingMode() { std::fputs(kLeavePastes, stderr); }

bool EditingMode::regain() {
  termios mode{};
  if (tcgetattr(keyboard_, &mode) != 0) return false;
  if ((mode.c_lflag & ICANON) == 0) {
    if (!raw_) raw_ = mode;
    return false;
  }
  if (!raw_ || tcsetattr(keyboard_, TCSADRAIN, &*raw_) != 0) return false;
  std::fputs(kMarkPastes, stderr);
  return true;
}

}  // namespace bergy::cli
