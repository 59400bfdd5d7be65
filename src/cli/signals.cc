#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace bergy::cli {
namespace {

std::shared_ptr<Cancellation> target;
std::atomic<bool> terminating = false;

void on_signal(int number) {
  if (number == SIGTERM) terminating = true;
  target->request();
}

// Without SA_RESTART, so that a blocked read or write returns.
void catch_signal(int number, unsigned flags) {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(flags);
  sigaction(number, &action, nullptr);
}

}  // namespace

void cancel_on_signals(std::shared_ptr<Cancellation> cancellation) {
  target = std::move(cancellation);
  catch_signal(SIGINT, SA_RESETHAND);
  catch_signal(SIGTERM, 0);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool resume_after_interrupt() {
  target->reset();
  catch_signal(SIGINT, SA_RESETHAND);
  return !terminating;
}

void exit_on_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
  std::_Exit(128 + SIGPIPE);
}

}  // namespace bergy::cli
