#include "io/file_io.h"

#include <exception>
#include <map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "io/local_file_io.h"
#include "io/location.h"

namespace bergy {
namespace {

class SchemeRouter final : public FileIO {
 public:
  using Stores = std::map<std::string, std::shared_ptr<FileIO>>;

  explicit SchemeRouter(Stores stores) : stores_(std::move(stores)) {}

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override {
    return store_of(location).open(location, expected_size);
  }

  std::unique_ptr<OutputFile> create(const std::string& location) override {
    return store_of(location).create(location);
  }

  bool exists(const std::string& location) override { return store_of(location).exists(location); }

  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override {
    store_of(folder).list(folder, visit);
  }

  void remove(std::span<const std::string> locations) override {
    std::map<std::string, std::vector<std::string>> batches;
    for (const std::string& location : locations) batches[scheme_of(location)].push_back(location);
    std::exception_ptr first_error;
    for (const auto& [scheme, batch] : batches) {
      try {
        store_of(batch.front()).remove(batch);
      } catch (const Error&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    if (first_error) std::rethrow_exception(first_error);
  }

 private:
  FileIO& store_of(const std::string& location) const {
    const std::string scheme = scheme_of(location);
    if (const auto store = stores_.find(scheme); store != stores_.end()) return *store->second;
    // A password may stand before the host.
    throw Error(ErrorKind::Unsupported, format_text("'{}:' storage is not supported", scheme),
                {.file = location.contains('@') ? "" : location,
                 .hint = "Use a local path or a file: URI."});
  }

  Stores stores_;
};

}  // namespace

std::string FileIO::read(const std::string& location, std::optional<int64_t> expected_size) {
  const std::unique_ptr<InputFile> file = open(location, expected_size);
  std::string bytes(static_cast<size_t>(file->size()), '\0');
  file->read_at(0, bytes);
  return bytes;
}

void FileIO::write(const std::string& location, std::string_view bytes) {
  const std::unique_ptr<OutputFile> file = create(location);
  file->write(bytes);
  file->close();
}

void FileIO::discard(std::span<const std::string> locations) noexcept {
  try {
    if (!locations.empty()) remove(locations);
  } catch (...) {
    return;  // The caller has an outcome of its own to report.
  }
}

std::shared_ptr<FileIO> make_file_io(const Properties& /*properties*/) {
  const std::shared_ptr<FileIO> local = make_local_file_io();
  return std::make_shared<SchemeRouter>(SchemeRouter::Stores{{"", local}, {"file", local}});
}

}  // namespace bergy
