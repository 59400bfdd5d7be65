#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_io.h"

namespace bergy::test {

// Records what is asked of storage, and lets a test interfere. It must outlive its files.
class FaultyFileIO final : public FileIO {
 public:
  struct Call {
    std::string operation;  // "open", "create", "close", "exists", "list" or "remove".
    std::string location;

    bool operator==(const Call&) const = default;
  };

  explicit FaultyFileIO(std::shared_ptr<FileIO> io = make_file_io()) : io_(std::move(io)) {}

  // Runs before each operation, on the caller's thread, and may throw. Set it while no call runs.
  std::function<void(std::string_view operation, const std::string& location)> before;

  // In order, those that failed included.
  std::vector<Call> calls() const;
  std::vector<std::string> locations(std::string_view operation) const;
  void clear_calls();

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override;
  std::unique_ptr<OutputFile> create(const std::string& location) override;
  bool exists(const std::string& location) override;
  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override;
  void remove(std::span<const std::string> locations) override;
  void prefetch(const std::string& location, int64_t size) override {
    io_->prefetch(location, size);
  }

 private:
  class Output;

  void announce(std::string_view operation, const std::string& location);

  std::shared_ptr<FileIO> io_;
  mutable std::mutex mutex_;
  std::vector<Call> calls_;
};

}  // namespace bergy::test
