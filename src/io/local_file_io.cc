#include "io/local_file_io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "io/location.h"

namespace bergy {
namespace {

bool is_missing(int code) { return code == ENOENT || code == ENOTDIR; }

Error system_error(std::string_view action, const std::string& location, int code,
                   ErrorKind kind = ErrorKind::Io) {
  return {kind,
          format_text("cannot {} {}: {}", action, location, std::generic_category().message(code)),
          {.file = location}};
}

std::string path_of(const std::string& location) {
  std::optional<std::string> path = local_path(location);
  if (!path || path->empty() || path->contains('\0')) {
    fail(ErrorKind::InvalidArgument, "'{}' is not a file's path", percent_encode(location));
  }
  return *std::move(path);
}

std::string parent_of(std::string_view path) {
  path = without_trailing_slashes(path);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  bool close() { return ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

class LocalInputFile final : public InputFile {
 public:
  // O_NONBLOCK keeps a named pipe from hanging the call, and means nothing to a file.
  explicit LocalInputFile(const std::string& location)
      : location_(location),
        file_(::open(path_of(location).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status{};
    if (file_.get() < 0 || ::fstat(file_.get(), &status) != 0) {
      throw system_error("open", location, errno,
                         is_missing(errno) ? ErrorKind::NotFound : ErrorKind::Io);
    }
    if (!S_ISREG(status.st_mode)) fail(ErrorKind::Io, "cannot open {}: not a file", location);
    size_ = status.st_size;
  }

  int64_t size() override { return size_; }

  void read_at(int64_t offset, std::span<char> out) override {
    if (offset < 0 || std::ssize(out) > size_ - offset) throw past_the_end(offset, out.size());
    while (!out.empty()) {
      const ssize_t count = ::pread(file_.get(), out.data(), out.size(), offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw system_error("read", location_, errno);
      if (count == 0) throw past_the_end(offset, out.size());
      offset += count;
      out = out.subspan(static_cast<size_t>(count));
    }
  }

 private:
  Error past_the_end(int64_t offset, size_t length) const {
    return {ErrorKind::Corrupt,
            format_text("{} has no {} bytes at offset {}", location_, length, offset),
            {.file = location_}};
  }

  std::string location_;
  Descriptor file_;
  int64_t size_ = 0;
};

// 0, or the error's number.
int try_to_sync(const std::string& path) {
  const Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // EINVAL: this file system has no such operation.
  return folder.get() >= 0 && (::fsync(folder.get()) == 0 || errno == EINVAL) ? 0 : errno;
}

// That a folder exists does not mean that it survives a power cut: whoever made it may not have
// synced its name yet, or may have died first. So each writer does that once for itself.
class DurableFolders {
 public:
  // Syncs the folder's name, and those of its parents.
  void secure(const std::string& path) {
    const std::string parent = parent_of(path);
    if (parent == path || is_known(path)) return;
    secure(parent);
    const int code = try_to_sync(parent);
    // What is in a folder that is closed to writers was not made by one.
    if (code != 0 && code != EACCES && code != EPERM && code != EROFS) {
      throw system_error("sync the folder", parent, code);
    }
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= kMostKnown) known_.clear();
    known_.insert(path);
  }

  // For a folder that was removed, and is being made again.
  void forget(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    known_.erase(path);
  }

 private:
  static constexpr size_t kMostKnown = 10'000;

  bool is_known(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return known_.contains(path);
  }

  std::mutex mutex_;
  std::unordered_set<std::string> known_;
};

void make_missing_folders(const std::string& path, DurableFolders& durable) {
  if (::access(path.c_str(), F_OK) == 0) return;
  const std::string parent = parent_of(path);
  if (parent != path) make_missing_folders(parent, durable);
  durable.forget(path);
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) {
    throw system_error("make the folder", path, errno);
  }
}

int create_exclusively(const std::string& path, const std::string& location,
                       DurableFolders& durable) {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  int number = ::open(path.c_str(), kFlags, 0666);
  if (number < 0 && errno == ENOENT) {
    make_missing_folders(parent_of(path), durable);
    number = ::open(path.c_str(), kFlags, 0666);
  }
  if (number < 0) {
    throw system_error("create", location, errno,
                       errno == EEXIST ? ErrorKind::AlreadyExists : ErrorKind::Io);
  }
  return number;
}

class LocalOutputFile final : public OutputFile {
 public:
  LocalOutputFile(const std::string& location, std::shared_ptr<DurableFolders> folders)
      : location_(location),
        path_(path_of(location)),
        folders_(std::move(folders)),
        file_(create_exclusively(path_, location, *folders_)) {}

  ~LocalOutputFile() override {
    if (state_ != State::Closed) ::unlink(path_.c_str());
  }

  void write(std::string_view bytes) override {
    begin_step();
    if (buffer_.size() + bytes.size() > kBufferBytes) flush();
    if (bytes.size() >= kBufferBytes) {
      write_through(bytes);
    } else {
      buffer_ += bytes;
    }
    position_ += std::ssize(bytes);
    state_ = State::Open;
  }

  int64_t position() const override { return position_; }

  void close() override {
    if (state_ == State::Closed) return;
    begin_step();
    flush();
    if (::fsync(file_.get()) != 0 || !file_.close()) throw system_error("write", location_, errno);
    sync_folder(parent_of(path_));
    folders_->secure(parent_of(path_));
    state_ = State::Closed;
  }

 private:
  enum class State : uint8_t { Open, Failed, Closed };
  static constexpr size_t kBufferBytes = size_t{64} << 10;

  // A step that throws leaves the file failed: a second fsync would succeed with pages lost.
  void begin_step() {
    if (state_ != State::Open) {
      fail(ErrorKind::Io, "cannot write {}: it is closed, or an earlier write failed", location_);
    }
    state_ = State::Failed;
  }

  void flush() {
    write_through(buffer_);
    buffer_.clear();
  }

  void write_through(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw system_error("write", location_, errno);
      bytes.remove_prefix(static_cast<size_t>(count));
    }
  }

  std::string location_;
  std::string path_;
  std::shared_ptr<DurableFolders> folders_;
  Descriptor file_;
  std::string buffer_;
  int64_t position_ = 0;
  State state_ = State::Open;
};

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(path_of(folder).c_str()), ::closedir);
  if (!stream && is_missing(errno)) return {};
  if (!stream) throw system_error("list", folder, errno);
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());
    if (entry == nullptr && errno != 0) throw system_error("list", folder, errno);
    if (entry == nullptr) return names;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

class LocalFileIO final : public FileIO {
 public:
  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> /*expected_size*/) override {
    return std::make_unique<LocalInputFile>(location);
  }

  std::unique_ptr<OutputFile> create(const std::string& location) override {
    return std::make_unique<LocalOutputFile>(location, folders_);
  }

  bool exists(const std::string& location) override {
    struct stat status{};
    if (::stat(path_of(location).c_str(), &status) == 0) return !S_ISDIR(status.st_mode);
    if (is_missing(errno)) return false;
    throw system_error("look for", location, errno);
  }

  // Links to folders are not followed: what is listed may be deleted as an orphan.
  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override {
    for (const std::string& name : names_in(folder)) {
      const std::string location = folder + (folder.ends_with('/') ? "" : "/") + name;
      const std::string path = path_of(location);
      struct stat status{};
      const bool found = ::lstat(path.c_str(), &status) == 0;
      if (!found && !is_missing(errno)) throw system_error("list", location, errno);
      if (found && S_ISDIR(status.st_mode)) {
        list(location, visit);
      } else if (found && (!S_ISLNK(status.st_mode) || ::stat(path.c_str(), &status) == 0) &&
                 S_ISREG(status.st_mode)) {
        visit({location, status.st_size,
               (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000)});
      }
    }
  }

  void remove(std::span<const std::string> locations) override {
    std::optional<Error> first_error;
    for (const std::string& location : locations) {
      try {
        if (::unlink(path_of(location).c_str()) != 0 && !is_missing(errno)) {
          throw system_error("remove", location, errno);
        }
      } catch (const Error& error) {
        if (!first_error) first_error = error;
      }
    }
    if (first_error) throw Error(*first_error);
  }

 private:
  std::shared_ptr<DurableFolders> folders_ = std::make_shared<DurableFolders>();
};

}  // namespace

void sync_folder(const std::string& path) {
  if (const int code = try_to_sync(path); code != 0) {
    throw system_error("sync the folder", path, code);
  }
}

void make_folders(const std::string& path) {
  DurableFolders durable;
  make_missing_folders(path, durable);
  durable.secure(path);
}

std::shared_ptr<FileIO> make_local_file_io() { return std::make_shared<LocalFileIO>(); }

}  // namespace bergy
