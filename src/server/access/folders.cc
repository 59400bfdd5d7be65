#include "server/access/folders.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "io/location.h"

namespace bergy::server {
namespace {

class ConfinedFileIO final : public FileIO {
 public:
  ConfinedFileIO(std::shared_ptr<FileIO> io, std::function<std::vector<std::string>()> folders)
      : io_(std::move(io)), find_folders_(std::move(folders)) {}

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override {
    return io_->open(checked(location), expected_size);
  }
  std::unique_ptr<OutputFile> create(const std::string& location) override {
    return io_->create(checked(location));
  }
  bool exists(const std::string& location) override { return io_->exists(checked(location)); }
  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override {
    io_->list(checked(folder), visit);
  }
  void remove(std::span<const std::string> locations) override {
    std::vector<std::string> own;
    // Deleting a link leaves what it leads to, so only its folder counts.
    std::ranges::copy_if(locations, std::back_inserter(own), [&](const std::string& location) {
      return !climbs_out(location) && reaches(folder_of(location));
    });
    io_->remove(own);
  }
  void prefetch(const std::string& location, int64_t size) override {
    if (!local_path(location) && reaches(location)) io_->prefetch(location, size);
  }

 private:
  bool reaches(std::string_view location) {
    {
      const std::scoped_lock lock(mutex_);
      if (!folders_) folders_ = find_folders_();
    }
    return lies_in(addresses_, location, *folders_);
  }

  const std::string& checked(const std::string& location) {
    if (reaches(location)) return location;
    throw Error(ErrorKind::Forbidden,
                format_text("'{}' is outside the table's locations", location),
                {.hint = "The server reads and writes nothing else for a table."});
  }

  std::shared_ptr<FileIO> io_;
  std::function<std::vector<std::string>()> find_folders_;
  Addresses addresses_;
  std::mutex mutex_;
  std::optional<std::vector<std::string>> folders_;
};

}  // namespace

bool climbs_out(std::string_view path) {
  std::string levels = format_text("/{}/", path);
  std::ranges::replace(levels, '\\', '/');
  return levels.contains("/../");
}

std::string spell_folder(Addresses& addresses, std::string_view location) {
  const Address address = addresses.of_folder(location);
  return format_text("{}://{}{}", address.scheme, address.authority, address.path);
}

std::string resolve_folder(Addresses& addresses, std::string_view location) {
  const std::string_view spelled = without_trailing_slashes(location);
  const std::string_view rest = spelled.substr(std::min(spelled.find("://"), spelled.size()));
  // A policy reads the first three as patterns, and a bucket tells "a//b" from "a/b".
  const bool is_plain = rest.starts_with("://") && rest.find_first_of("*?$") == std::string::npos &&
                        !rest.substr(2).contains("//") && !rest.contains("/./") &&
                        !rest.ends_with("/.");
  if (climbs_out(spelled) || (!local_path(location) && !is_plain)) {
    throw Error(ErrorKind::Forbidden, format_text("'{}' is not a plain location", location),
                {.hint = "Leave out '*', '?', '$', doubled slashes, and levels of '.' or '..'."});
  }
  return spell_folder(addresses, spelled);
}

bool lies_in(Addresses& addresses, std::string_view location,
             std::span<const std::string> folders) {
  if (location.contains('\0') || climbs_out(location)) return false;
  const std::string place = spell_folder(addresses, location);
  return std::ranges::any_of(folders,
                             [&](const auto& folder) { return place.starts_with(folder); });
}

std::shared_ptr<FileIO> confine_to(std::shared_ptr<FileIO> io,
                                   std::function<std::vector<std::string>()> folders) {
  return std::make_shared<ConfinedFileIO>(std::move(io), std::move(folders));
}

}  // namespace bergy::server
