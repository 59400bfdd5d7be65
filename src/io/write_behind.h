#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "io/file_io.h"
#include "io/remote/io_job.h"

namespace bergy {

// For the small files of one commit, which nothing refers to until it is made: they go to storage
// side by side, and are read from memory meanwhile. So a closed file is durable only after
// `finish`. Destruction drops those whose turn has not come, and waits for the others.
class WriteBehind final : public FileIO {
 public:
  WriteBehind(std::shared_ptr<FileIO> io, Runtime runtime);

  // Throws if any file could not be written.
  void finish();

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override;
  std::unique_ptr<OutputFile> create(const std::string& location) override;
  bool exists(const std::string& location) override;
  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override;
  void remove(std::span<const std::string> locations) override;
  void prefetch(const std::string& location, int64_t size) override;

 private:
  class Output;
  struct Held {
    std::shared_ptr<const std::string> bytes;
    std::shared_ptr<IoJob> writing;
  };

  void send(const std::string& location, std::string bytes);
  std::optional<Held> find(const std::string& location);

  std::shared_ptr<FileIO> io_;
  Runtime runtime_;
  std::shared_ptr<IoBudget> budget_;
  std::mutex mutex_;
  std::map<std::string, Held> held_;
  int64_t held_bytes_ = 0;
};

}  // namespace bergy
