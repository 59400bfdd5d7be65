#include "cli/prompt/statement_meter.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "base/text.h"
#include "cli/destination.h"

namespace bergy::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds kShowAfter(0.5);
constexpr std::chrono::milliseconds kDrawEvery(100);

std::string describe(Seconds time) {
  if (time < Seconds(1)) return format_text("{:.0f} ms", time.count() * 1000);
  if (time < Seconds(60)) return format_text("{:.1f} s", time.count());
  const auto seconds = static_cast<int64_t>(time.count());
  return format_text("{} min {} s", seconds / 60, seconds % 60);
}

}  // namespace

std::string count_of_rows(int64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits + (count == 1 ? " row" : " rows");
}

StatementMeter::StatementMeter(const SqlConnection& connection)
    : connection_(connection), drawer_([this](const std::stop_token& stop) {
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex_);
        while (!stopped.wait_for(lock, stop, kDrawEvery, [&] { return stop.stop_requested(); })) {
          draw();
        }
      }) {}

void StatementMeter::step_aside(const std::function<void()>& write) {
  const std::scoped_lock lock(mutex_);
  bar_.reset();
  write();
}

void StatementMeter::stay_hidden() {
  step_aside([&] { is_hidden_ = true; });
}

void StatementMeter::finish(std::string_view outcome) {
  step_aside([&] {
    const auto now = std::chrono::steady_clock::now();
    report(format_text("{} ({})", outcome, describe(now - std::exchange(started_, now))));
    is_hidden_ = false;
  });
}

void StatementMeter::draw() {
  const Seconds elapsed = std::chrono::steady_clock::now() - started_;
  if (is_hidden_ || elapsed < kShowAfter) return;
  const SqlProgress progress = connection_.progress();
  std::string stage = describe(elapsed);
  if (progress.rows_read > 0) stage += format_text(", {} read", count_of_rows(progress.rows_read));
  if (!bar_) bar_.emplace("Running");
  // Sorting or writing may go on after the last row is read.
  const auto percent =
      std::min<int64_t>(static_cast<int64_t>(progress.fraction.value_or(0) * 100), 99);
  bar_->show(stage, percent, progress.fraction ? 100 : 0);
}

}  // namespace bergy::cli
