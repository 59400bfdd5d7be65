#include "sql/pipe_spool.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/error.h"

namespace bergy::sql {
namespace {

constexpr size_t kReadBytes = size_t{1} << 16U;
constexpr int kCancellationPollMs = 50;

[[noreturn]] void fail_to(std::string_view action, const std::string& path) {
  fail(ErrorKind::Io, "cannot {} '{}': {}", action, path, std::generic_category().message(errno));
}

class Pipe {
 public:
  // Waiting for a writer here could not be cancelled.
  explicit Pipe(std::string path)
      : path_(std::move(path)),
        descriptor_(::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to("read", path_);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { ::close(descriptor_); }

  // Empty at the end.
  std::string_view read(const Cancellation& cancellation) {
    while (true) {
      pollfd request{.fd = descriptor_, .events = POLLIN};
      had_writer_ = ::poll(&request, 1, kCancellationPollMs) > 0 || had_writer_;
      // Also before reporting the end: Ctrl-C may have stopped the writer halfway.
      cancellation.check();
      if (!had_writer_) continue;
      const ssize_t count = ::read(descriptor_, buffer_.data(), buffer_.size());
      if (count >= 0) return {buffer_.data(), static_cast<size_t>(count)};
      if (errno != EINTR && errno != EAGAIN) fail_to("read", path_);
    }
  }

 private:
  std::string path_;
  std::string buffer_ = std::string(kReadBytes, '\0');
  int descriptor_;
  bool had_writer_ = false;
};

std::string make_private_folder() {
  std::error_code ignored;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(ignored);
  std::string folder = (parent.empty() ? "/tmp" : parent) / "bergy-pipe-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) fail_to("make the folder", folder);
  return folder;
}

}  // namespace

PipeSpool::~PipeSpool() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

const std::string* PipeSpool::copy_of(const std::string& path, const Cancellation& cancellation) {
  if (const auto known = copies_.find(path); known != copies_.end()) return &known->second;
  std::error_code ignored;
  if (!std::filesystem::is_fifo(path, ignored)) return nullptr;
  if (folder_.empty()) folder_ = make_private_folder();

  // DuckDB tells formats and compression by the end of the name.
  const std::string copy = format_text("{}/{}-{}", folder_, copies_.size(),
                                       std::filesystem::path(path).filename().string());
  Pipe pipe(path);
  std::ofstream out(copy, std::ios::binary);
  for (auto bytes = pipe.read(cancellation); !bytes.empty(); bytes = pipe.read(cancellation)) {
    if (!(out << bytes)) fail_to("write", copy);
  }
  out.close();
  if (!out) fail_to("write", copy);
  return &(copies_[path] = copy);
}

}  // namespace bergy::sql
