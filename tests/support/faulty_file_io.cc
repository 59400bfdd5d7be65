#include "support/faulty_file_io.h"

#include <exception>

namespace bergy::test {

class FaultyFileIO::Output final : public OutputFile {
 public:
  Output(FaultyFileIO& owner, const std::string& location)
      : owner_(owner), location_(location), file_(owner.io_->create(location)) {}

  void write(std::string_view bytes) override { file_->write(bytes); }
  int64_t position() const override { return file_->position(); }
  void close() override {
    owner_.announce("close", location_);
    file_->close();
  }

 private:
  FaultyFileIO& owner_;
  std::string location_;
  std::unique_ptr<OutputFile> file_;
};

std::vector<FaultyFileIO::Call> FaultyFileIO::calls() const {
  const std::scoped_lock lock(mutex_);
  return calls_;
}

std::vector<std::string> FaultyFileIO::locations(std::string_view operation) const {
  std::vector<std::string> locations;
  for (const Call& call : calls()) {
    if (call.operation == operation) locations.push_back(call.location);
  }
  return locations;
}

void FaultyFileIO::clear_calls() {
  const std::scoped_lock lock(mutex_);
  calls_.clear();
}

std::unique_ptr<InputFile> FaultyFileIO::open(const std::string& location,
                                              std::optional<int64_t> expected_size) {
  announce("open", location);
  return io_->open(location, expected_size);
}

std::unique_ptr<OutputFile> FaultyFileIO::create(const std::string& location) {
  announce("create", location);
  return std::make_unique<Output>(*this, location);
}

bool FaultyFileIO::exists(const std::string& location) {
  announce("exists", location);
  return io_->exists(location);
}

void FaultyFileIO::list(const std::string& folder,
                        const std::function<void(const FileInfo&)>& visit) {
  announce("list", folder);
  io_->list(folder, visit);
}

void FaultyFileIO::remove(std::span<const std::string> locations) {
  std::exception_ptr first_error;
  for (const std::string& location : locations) {
    try {
      announce("remove", location);
      io_->remove({&location, 1});
    } catch (...) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

void FaultyFileIO::announce(std::string_view operation, const std::string& location) {
  {
    const std::scoped_lock lock(mutex_);
    calls_.push_back({std::string(operation), location});
  }
  // A copy, since a hook may replace itself.
  if (const auto hook = before) hook(operation, location);
}

}  // namespace bergy::test
