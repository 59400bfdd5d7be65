#include "cli/sql_input.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace bergy::cli {
namespace {

constexpr size_t kReadBytes = size_t{1} << 20;
// A signal that lands on another thread interrupts no wait of ours.
constexpr int kCancellationPollMs = 50;

}  // namespace

SqlInput::SqlInput(std::string path, const Cancellation& cancellation)
    : path_(std::move(path)),
      cancellation_(cancellation),
      buffer_(kReadBytes, '\0'),
      descriptor_(path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_to_read();
  is_terminal_ = isatty(descriptor_) != 0;
}

SqlInput::~SqlInput() { close(descriptor_); }

std::string_view SqlInput::read() {
  while (!is_ready()) {
  }
  return take(buffer_.size());
}

bool SqlInput::is_ready() const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  const int ready = poll(&request, 1, kCancellationPollMs);
  // Also before reporting the end: Ctrl-C may have stopped the writer in mid-statement.
  cancellation_.check();
  return ready > 0;
}

std::string_view SqlInput::take(size_t most_bytes) {
  for (;;) {
    const ssize_t count = ::read(descriptor_, buffer_.data(), most_bytes);
    if (count >= 0) return {buffer_.data(), static_cast<size_t>(count)};
    if (errno != EINTR && errno != EAGAIN) break;
    while (!is_ready()) {
    }
  }
  if (is_terminal_) return {};  // It hung up.
  fail_to_read();
}

void SqlInput::fail_to_read() const {
  const std::string reason = std::generic_category().message(errno);
  cancellation_.check();
  if (path_ == "-") fail(ErrorKind::Io, "cannot read standard input: {}", reason);
  fail(ErrorKind::Io, "cannot read '{}': {}", path_, reason);
}

}  // namespace bergy::cli
