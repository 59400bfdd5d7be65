#include "io/write_behind.h"

#include <utility>

#include "base/error.h"

namespace bergy {
namespace {

// Beyond either, a file is written before its `close` returns.
constexpr int64_t kMaxFileBytes = int64_t{1} << 20;
constexpr int64_t kMaxHeldBytes = int64_t{8} << 20;

class HeldInput final : public InputFile {
 public:
  HeldInput(std::string location, std::shared_ptr<const std::string> bytes)
      : location_(std::move(location)), bytes_(std::move(bytes)) {}

  int64_t size() override { return std::ssize(*bytes_); }

  void read_at(int64_t offset, std::span<char> out) override {
    if (offset < 0 || std::ssize(out) > size() - offset) {
      fail(ErrorKind::Corrupt, "{} has no {} bytes at offset {}", location_, out.size(), offset);
    }
    bytes_->copy(out.data(), out.size(), offset);
  }

 private:
  std::string location_;
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace

class WriteBehind::Output final : public OutputFile {
 public:
  Output(WriteBehind& owner, std::string location)
      : owner_(owner), location_(std::move(location)) {}

  void write(std::string_view bytes) override {
    position_ += std::ssize(bytes);
    if (!direct_ && position_ > kMaxFileBytes) {
      direct_ = owner_.io_->create(location_);
      direct_->write(std::exchange(bytes_, {}));
    }
    if (direct_) return direct_->write(bytes);
    bytes_ += bytes;
  }
  int64_t position() const override { return position_; }
  void close() override {
    if (direct_) return direct_->close();
    owner_.send(location_, std::move(bytes_));
  }

 private:
  WriteBehind& owner_;
  std::string location_;
  std::string bytes_;
  std::unique_ptr<OutputFile> direct_;
  int64_t position_ = 0;
};

WriteBehind::WriteBehind(std::shared_ptr<FileIO> io, Runtime runtime)
    : io_(std::move(io)),
      runtime_(std::move(runtime)),
      budget_(std::make_shared<IoBudget>(kMaxHeldBytes)) {}

void WriteBehind::send(const std::string& location, std::string bytes) {
  const int64_t size = std::ssize(bytes);
  std::unique_lock lock(mutex_);
  if (held_.contains(location)) fail(ErrorKind::AlreadyExists, "{} exists already", location);
  if (held_bytes_ + size > kMaxHeldBytes) {
    lock.unlock();
    return io_->write(location, bytes);
  }
  auto kept = std::make_shared<const std::string>(std::move(bytes));
  auto job = std::make_shared<IoJob>(
      budget_, size, runtime_,
      [io = io_, location, kept](const Runtime&) { io->write(location, *kept); });
  held_.emplace(location, Held{std::move(kept), job});
  held_bytes_ += size;
  job->start();
}

std::optional<WriteBehind::Held> WriteBehind::find(const std::string& location) {
  const std::scoped_lock lock(mutex_);
  const auto found = held_.find(location);
  return found == held_.end() ? std::nullopt : std::optional(found->second);
}

void WriteBehind::finish() {
  std::unique_lock lock(mutex_);
  const std::map<std::string, Held> files = held_;
  lock.unlock();
  for (const auto& [location, file] : files) file.writing->wait();
}

std::unique_ptr<InputFile> WriteBehind::open(const std::string& location,
                                             std::optional<int64_t> expected_size) {
  if (const std::optional<Held> file = find(location)) {
    return std::make_unique<HeldInput>(location, file->bytes);
  }
  return io_->open(location, expected_size);
}

std::unique_ptr<OutputFile> WriteBehind::create(const std::string& location) {
  return std::make_unique<Output>(*this, location);
}

bool WriteBehind::exists(const std::string& location) {
  return find(location) || io_->exists(location);
}

void WriteBehind::list(const std::string& folder,
                       const std::function<void(const FileInfo&)>& visit) {
  finish();
  io_->list(folder, visit);
}

void WriteBehind::remove(std::span<const std::string> locations) {
  for (const std::string& location : locations) {
    std::unique_lock lock(mutex_);
    const auto dropped = held_.extract(location);
    if (dropped) held_bytes_ -= std::ssize(*dropped.mapped().bytes);
    lock.unlock();  // The job's end may wait.
  }
  io_->remove(locations);
}

void WriteBehind::prefetch(const std::string& location, int64_t size) {
  if (!find(location)) io_->prefetch(location, size);
}

}  // namespace bergy
