#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "ingest/files/input.h"

namespace bergy::ingest {
namespace {

[[noreturn]] void fail_to_spool(int code) {
  throw Error(ErrorKind::Io,
              format_text("cannot keep a copy of the input in the temporary folder: {}",
                          std::generic_category().message(code)),
              {.hint = "Set TMPDIR to a folder with room."});
}

class NamelessFile {
 public:
  NamelessFile() {
    std::error_code failure;
    std::string path = std::filesystem::temp_directory_path(failure) / "bergy-input-XXXXXX";
    if (failure) fail_to_spool(failure.value());
    descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail_to_spool(errno);
    ::unlink(path.c_str());
  }
  NamelessFile(const NamelessFile&) = delete;
  NamelessFile& operator=(const NamelessFile&) = delete;
  ~NamelessFile() { ::close(descriptor_); }

  int64_t size() const { return size_; }

  void append(std::span<const char> bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) fail_to_spool(errno);
      bytes = bytes.subspan(written);
      size_ += written;
    }
  }

  void read_at(int64_t offset, std::span<char> out) const {
    while (!out.empty()) {
      const ssize_t count = ::pread(descriptor_, out.data(), out.size(), offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail_to_spool(errno);
      if (count == 0) fail(ErrorKind::Corrupt, "the input ends too early");
      out = out.subspan(count);
      offset += count;
    }
  }

 private:
  int descriptor_ = -1;
  int64_t size_ = 0;
};

class SpooledInput : public InputFile {
 public:
  explicit SpooledInput(std::shared_ptr<const NamelessFile> file) : file_(std::move(file)) {}

  int64_t size() override { return file_->size(); }
  void read_at(int64_t offset, std::span<char> out) override { file_->read_at(offset, out); }

 private:
  std::shared_ptr<const NamelessFile> file_;
};

}  // namespace

Input spool(std::string name, const std::function<size_t(std::span<char>)>& read) {
  const auto file = std::make_shared<NamelessFile>();
  std::vector<char> buffer(size_t{1} << 20);
  while (const size_t count = read(buffer)) file->append({buffer.data(), count});
  return {.name = std::move(name), .size = file->size(), .open = [file] {
            return std::make_unique<SpooledInput>(file);
          }};
}

}  // namespace bergy::ingest
