#pragma once

#include <map>
#include <memory>
#include <string>

#include "io/file_io.h"

namespace bergy::fuzz {

// Storage in which no location leads to a disk or a network.
class MemoryFileIO final : public FileIO {
 public:
  using Files = std::map<std::string, std::shared_ptr<const std::string>>;

  explicit MemoryFileIO(Files given = {}) : files(std::move(given)) {}

  // Replaces the file.
  void put(const std::string& location, std::string_view bytes);

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override;
  std::unique_ptr<OutputFile> create(const std::string& location) override;
  bool exists(const std::string& location) override;
  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override;
  void remove(std::span<const std::string> locations) override;

  Files files;
};

}  // namespace bergy::fuzz
