#include "cli/destination.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace bergy::cli {

namespace fs = std::filesystem;

std::optional<size_t> terminal_width(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

Destination::Destination(std::string path, Runtime runtime)
    : path_(std::move(path)), runtime_(std::move(runtime)) {
  std::error_code unknown;
  const fs::file_status status = fs::status(path_, unknown);
  if (path_.empty() || path_ == "-" || path_ == "/dev/stdout") {
    path_.clear();
    descriptor_ = STDOUT_FILENO;
  } else if (!fs::exists(status)) {
    open_draft();
  } else if (fs::is_regular_file(status)) {
    // The file behind a link is replaced, and keeps its permissions.
    if (const fs::path real = fs::canonical(path_, unknown); !unknown) path_ = real;
    open_draft();
    fs::permissions(draft_, status.permissions(), unknown);
  } else {
    // A device or a pipe cannot be replaced.
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail_to_write();
  }
}

Destination::~Destination() {
  if (!path_.empty()) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void Destination::open_draft() {
  draft_ = fs::path(path_).replace_filename(format_text(".bergy-{:x}", runtime_.random->next()));
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write();
}

void Destination::write(std::string_view bytes) {
  while (!bytes.empty()) {
    runtime_.cancellation->check();
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      // The parent made the pipe non-blocking.
      pollfd request{.fd = descriptor_, .events = POLLOUT};
      poll(&request, 1, -1);
    } else if (errno != EINTR) {
      reader_left_ = errno == EPIPE;
      fail_to_write();
    }
  }
}

void Destination::publish() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) fail_to_write();
  draft_.clear();
}

bool Destination::is_terminal() const { return isatty(descriptor_) != 0; }

void Destination::fail_to_write() const {
  const std::string reason = std::generic_category().message(errno);
  if (path_.empty()) fail(ErrorKind::Io, "cannot write to standard output: {}", reason);
  fail(ErrorKind::Io, "cannot write '{}': {}", path_, reason);
}

void report(std::string_view text) {
  const std::string line = std::string(text) + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace bergy::cli
