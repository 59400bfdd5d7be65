#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "bergy/sql.h"
#include "cli/progress_bar.h"

namespace bergy::cli {

// "1 row", "12,000 rows".
std::string count_of_rows(int64_t count);

// Times a connection's statements, and shows how far a slow one is from a thread of its own.
class StatementMeter {
 public:
  explicit StatementMeter(const SqlConnection& connection);

  // Runs `write` with the screen to itself.
  void step_aside(const std::function<void()>& write);
  // For the rest of this statement.
  void stay_hidden();
  // Reports `outcome` with the time taken, and begins to time the next statement.
  void finish(std::string_view outcome);

 private:
  void draw();

  const SqlConnection& connection_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool is_hidden_ = false;
  std::optional<ProgressBar> bar_;
  std::jthread drawer_;
};

}  // namespace bergy::cli
