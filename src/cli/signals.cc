#include "cli/signals.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace bergy::cli {
namespace {

constexpr std::chrono::seconds kKillAfter(3);

std::shared_ptr<Cancellation> target;
std::atomic<std::chrono::steady_clock::time_point> interrupted_at;
std::atomic<bool> terminating = false;

void on_signal(int number) {
  if (number == SIGTERM) terminating = true;
  target->request();
}

void on_interrupt_at_prompt(int number) {
  const auto now = std::chrono::steady_clock::now();
  if (!target->requested()) {
    interrupted_at = now;
    target->request();
  } else if (now - interrupted_at.load() > kKillAfter) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

// Without SA_RESTART, so that a blocked read or write returns.
void catch_signal(int number, void (*handler)(int), unsigned flags = 0) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(number, &action, nullptr);
}

}  // namespace

void cancel_on_signals(std::shared_ptr<Cancellation> cancellation) {
  target = std::move(cancellation);
  catch_signal(SIGINT, on_signal, SA_RESETHAND);
  catch_signal(SIGTERM, on_signal);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void bear_repeated_interrupts() { catch_signal(SIGINT, on_interrupt_at_prompt); }

bool resume_after_interrupt() {
  target->reset();
  return !terminating;
}

bool is_terminating() { return terminating; }

void exit_on_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
  std::_Exit(128 + SIGPIPE);
}

}  // namespace bergy::cli
