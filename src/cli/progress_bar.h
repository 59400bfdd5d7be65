#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace bergy::cli {

// One line on standard error that is redrawn in place, and wiped at the end. Silent unless that is
// a terminal. One thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view title);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // With a `total` of 0 it shows a count instead of a bar.
  void show(std::string_view stage, int64_t done, int64_t total);

 private:
  std::string title_;
  bool is_visible_;
  std::string stage_;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace bergy::cli
