#include <utility>
#include <vector>

#include "io/aliases.h"
#include "io/file_io.h"
#include "io/location.h"

namespace bergy {
namespace {

// Some writers put "./" before a relative path.
std::string comparable(std::string_view location) {
  std::string spelled = comparable_location(location);
  while (spelled.starts_with("./")) spelled.erase(0, 2);
  return spelled;
}

bool lies_in(std::string_view location, std::string_view folder) {
  return location.starts_with(folder) &&
         (location.size() == folder.size() || location[folder.size()] == '/');
}

class RelocatedFileIO final : public FileIO {
 public:
  RelocatedFileIO(std::shared_ptr<FileIO> io, std::string_view recorded, std::string_view actual)
      : io_(std::move(io)),
        recorded_(comparable(without_trailing_slashes(recorded))),
        actual_(without_trailing_slashes(actual)) {}

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override {
    return io_->open(find(location), expected_size);
  }

  std::unique_ptr<OutputFile> create(const std::string& location) override {
    return io_->create(find(location));
  }

  bool exists(const std::string& location) override { return io_->exists(find(location)); }

  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override {
    const std::string found = find(folder);
    io_->list(found, [&](FileInfo file) {
      file.location.replace(0, found.size(), folder);
      visit(file);
    });
  }

  void remove(std::span<const std::string> locations) override {
    std::vector<std::string> found;
    found.reserve(locations.size());
    for (const std::string& location : locations) found.push_back(find(location));
    io_->remove(found);
  }

  void prefetch(const std::string& location, int64_t size) override {
    io_->prefetch(find(location), size);
  }

 private:
  std::string find(const std::string& location) const {
    const std::string spelled = comparable(location);
    if (!lies_in(spelled, recorded_)) return location;
    // The copy may lie inside the original.
    const std::string actual = comparable(actual_);
    if (actual.size() > recorded_.size() && lies_in(spelled, actual)) return location;
    return actual_ + spelled.substr(recorded_.size());
  }

  std::shared_ptr<FileIO> io_;
  std::string recorded_;
  std::string actual_;
};

}  // namespace

std::shared_ptr<FileIO> relocate(std::shared_ptr<FileIO> io, std::string recorded,
                                 std::string actual) {
  return std::make_shared<RelocatedFileIO>(std::move(io), std::move(recorded), std::move(actual));
}

}  // namespace bergy
