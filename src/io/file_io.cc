#include "io/file_io.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/error.h"
#include "io/azure/azure_store.h"
#include "io/gcs/gcs_store.h"
#include "io/hdfs/webhdfs_store.h"
#include "io/local_file_io.h"
#include "io/location.h"
#include "io/remote/remote_file_io.h"
#include "io/s3/s3_store.h"
#include "io/storage_access.h"

namespace bergy {
namespace {

struct RemoteScheme {
  std::string_view scheme;
  StoreFactory make_store;
};

constexpr auto kRemoteSchemes = std::to_array<RemoteScheme>({
    {"s3", make_s3_store},
    {"s3a", make_s3_store},
    {"s3n", make_s3_store},
    {"gs", make_gcs_store},
    {"gcs", make_gcs_store},
    {"abfs", make_azure_store},
    {"abfss", make_azure_store},
    {"wasb", make_azure_store},
    {"wasbs", make_azure_store},
    {"hdfs", make_webhdfs_store},
    {"webhdfs", make_webhdfs_store},
    {"swebhdfs", make_webhdfs_store},
});

// Not cleared, and in large pages if the system has them: faulting in a large file's small pages
// takes longer than reading it.
std::string room_for(size_t size) {
  constexpr size_t kLargePage = size_t{2} << 20U;
  std::string bytes;
  bytes.resize_and_overwrite(size, [size](char* data, size_t /*capacity*/) {
    void* start = data;
    size_t length = size;
    if (std::align(kLargePage, kLargePage, start, length) != nullptr) {
      ::madvise(start, length - (length % kLargePage), MADV_HUGEPAGE);
    }
    return size;
  });
  return bytes;
}

class SchemeRouter final : public FileIO {
 public:
  explicit SchemeRouter(StorageAccess access)
      : access_(std::make_shared<const StorageAccess>(std::move(access))) {}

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

  void prefetch(const std::string& location, int64_t size) override {
    if (FileIO* store = find_store(scheme_of(location))) store->prefetch(location, size);
  }

 private:
  FileIO* find_store(std::string_view scheme) {
    if (scheme.empty() || scheme == "file") return local_.get();
    const StoreFactory wanted = store_factory_for(scheme);
    if (wanted == nullptr) return nullptr;
    const std::scoped_lock lock(mutex_);
    for (const auto& [make_store, store] : remote_) {
      if (make_store == wanted) return store.get();
    }
    return remote_.emplace_back(wanted, make_remote_file_io(access_, wanted)).second.get();
  }

  FileIO& store_of(const std::string& location) {
    const std::string scheme = scheme_of(location);
    if (FileIO* store = find_store(scheme)) return *store;
    // A password may stand before the host.
    throw Error(ErrorKind::Unsupported, format_text("'{}:' storage is not supported", scheme),
                {.file = location.contains('@') ? "" : location,
                 .hint = "Use a local path, or a file:, s3:, gs:, abfss:, hdfs: or webhdfs: URI."});
  }

  std::shared_ptr<const StorageAccess> access_;
  std::shared_ptr<FileIO> local_ = make_local_file_io();
  std::mutex mutex_;
  std::vector<std::pair<StoreFactory, std::shared_ptr<FileIO>>> remote_;
};

}  // namespace

StoreFactory store_factory_for(std::string_view scheme) {
  const auto* known = std::ranges::find(kRemoteSchemes, scheme, &RemoteScheme::scheme);
  return known == kRemoteSchemes.end() ? nullptr : known->make_store;
}

std::string FileIO::read(const std::string& location, std::optional<int64_t> expected_size) {
  const std::unique_ptr<InputFile> file = open(location, expected_size);
  std::string bytes = room_for(static_cast<size_t>(file->size()));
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

std::shared_ptr<FileIO> make_file_io(const Properties& properties) {
  return make_file_io_with({.properties = properties});
}

std::shared_ptr<FileIO> make_file_io_with(StorageAccess access) {
  return std::make_shared<SchemeRouter>(std::move(access));
}

}  // namespace bergy
