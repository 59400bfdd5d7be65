#include "fuzz/memory_file_io.h"

#include <mutex>

#include "base/error.h"

namespace bergy::fuzz {
namespace {

std::mutex mutex;

class Input final : public InputFile {
 public:
  explicit Input(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}

  int64_t size() override { return std::ssize(*bytes_); }
  void read_at(int64_t offset, std::span<char> out) override {
    if (offset < 0 || offset > size() || std::ssize(out) > size() - offset) {
      fail(ErrorKind::Corrupt, "a read runs past the end of the file");
    }
    bytes_->copy(out.data(), out.size(), offset);
  }

 private:
  std::shared_ptr<const std::string> bytes_;
};

class Output final : public OutputFile {
 public:
  Output(MemoryFileIO& io, std::string location) : io_(io), location_(std::move(location)) {}

  void write(std::string_view bytes) override { bytes_ += bytes; }
  int64_t position() const override { return std::ssize(bytes_); }
  void close() override { io_.put(location_, bytes_); }

 private:
  MemoryFileIO& io_;
  std::string location_;
  std::string bytes_;
};

}  // namespace

void MemoryFileIO::put(const std::string& location, std::string_view bytes) {
  const std::scoped_lock lock(mutex);
  files[location] = std::make_shared<const std::string>(bytes);
}

std::unique_ptr<InputFile> MemoryFileIO::open(const std::string& location,
                                              std::optional<int64_t> /*expected_size*/) {
  const std::scoped_lock lock(mutex);
  const auto found = files.find(location);
  if (found == files.end()) throw Error(ErrorKind::NotFound, "no such file", {.file = location});
  return std::make_unique<Input>(found->second);
}

std::unique_ptr<OutputFile> MemoryFileIO::create(const std::string& location) {
  if (exists(location)) throw Error(ErrorKind::AlreadyExists, "it exists", {.file = location});
  return std::make_unique<Output>(*this, location);
}

bool MemoryFileIO::exists(const std::string& location) {
  const std::scoped_lock lock(mutex);
  return files.contains(location);
}

void MemoryFileIO::list(const std::string& folder,
                        const std::function<void(const FileInfo&)>& visit) {
  std::unique_lock lock(mutex);
  const Files all = files;
  lock.unlock();
  for (const auto& [location, bytes] : all) {
    if (location.starts_with(folder + '/')) visit({location, std::ssize(*bytes)});
  }
}

void MemoryFileIO::remove(std::span<const std::string> locations) {
  const std::scoped_lock lock(mutex);
  for (const std::string& location : locations) files.erase(location);
}

}  // namespace bergy::fuzz
