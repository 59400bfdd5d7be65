#include "maintain/clean/locations.h"

#include <filesystem>

#include "base/error.h"
#include "io/aliases.h"

namespace bergy {
namespace {

Address parse_address(std::string_view location) {
  Address address{.scheme = store_scheme_of(location)};
  if (!address.scheme.empty()) {
    location.remove_prefix(location.find(':') + 1);
    if (location.starts_with("//")) {
      const size_t end = std::min(location.find('/', 2), location.size());
      address.authority = location.substr(2, end - 2);
      location.remove_prefix(end);
    }
  }
  if (address.scheme.empty()) address.scheme = "file";
  if (address.scheme == "file" && address.authority == "localhost") address.authority.clear();
  address.path = location;
  for (size_t at = 0; (at = address.path.find("//", at)) != std::string::npos;)
    address.path.erase(at, 1);
  return address;
}

std::string real_folder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path real = fs::absolute(folder.empty() ? "." : folder, error);
  if (!error) real = fs::weakly_canonical(real, error);
  if (error) fail(ErrorKind::Io, "cannot resolve '{}': {}", folder, error.message());
  return (real / "").string();
}

}  // namespace

Address Addresses::of_file(std::string_view location) {
  Address address = parse_address(location);
  if (address.scheme != "file") return address;
  const size_t name = address.path.rfind('/') + 1;
  std::string folder = address.path.substr(0, name);
  const std::scoped_lock lock(mutex_);
  // Random prefixes can give each file a folder of its own.
  constexpr size_t kMostFolders = 100'000;
  if (real_folders_.size() >= kMostFolders) real_folders_.clear();
  auto known = real_folders_.find(folder);
  if (known == real_folders_.end())
    known = real_folders_.emplace(folder, real_folder(folder)).first;
  address.path.replace(0, name, known->second);
  return address;
}

Address Addresses::of_folder(std::string_view location) {
  return of_file(std::string(location) + '/');
}

std::string_view folder_of(std::string_view location) {
  const size_t slash = location.rfind('/');
  return location.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view file_name_of(std::string_view location) {
  return location.substr(location.rfind('/') + 1);
}

}  // namespace bergy
