#include "cli/progress_bar.h"

#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/escape.h"

namespace bergy::cli {
namespace {

// Wrapping is off meanwhile, so that a narrow terminal cuts the line rather than scrolls.
void draw(std::string_view line) {
  const std::string text = format_text("\r\x1b[K\x1b[?7l{}\x1b[?7h", line);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

ProgressBar::ProgressBar(std::string_view title)
    : title_(make_printable(title).text), is_visible_(::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (!stage_.empty()) draw("");
}

void ProgressBar::show(std::string_view stage, int64_t done, int64_t total) {
  if (!is_visible_) return;
  const auto now = std::chrono::steady_clock::now();
  if (stage == stage_ && now - drawn_ < std::chrono::milliseconds(100)) return;
  stage_ = stage;
  drawn_ = now;
  std::string amount = done > 0 ? std::to_string(done) : "";
  if (total > 0) {
    constexpr int64_t kWidth = 25;
    const int64_t percent = std::clamp<int64_t>(done * 100 / total, 0, 100);
    std::string bar(percent * kWidth / 100, '#');
    bar.resize(kWidth, '.');
    amount = format_text("[{}] {}%", bar, percent);
  }
  draw(format_text("{}: {} {}", title_, stage, amount));
}

}  // namespace bergy::cli
