#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/file_io.h"
#include "maintain/clean/locations.h"

// A folder is held as "scheme://authority/path/", with links followed, so that one lies in another
// exactly when its text starts with the other's.
namespace bergy::server {

std::string spell_folder(Addresses& addresses, std::string_view location);
// The same, but throws `Forbidden` for a spelling that a store or a policy could take for another
// place.
std::string resolve_folder(Addresses& addresses, std::string_view location);

inline bool overlap(std::string_view a, std::string_view b) {
  return a.starts_with(b) || b.starts_with(a);
}

// Whether a level is "..", which some stores resolve and some do not.
bool climbs_out(std::string_view path);

// Whether the file or folder at `location` is one of `folders` or lies in one.
bool lies_in(Addresses& addresses, std::string_view location, std::span<const std::string> folders);

// Storage that reaches only into some folders, which it asks for on first use. It refuses to read
// or write elsewhere, and deletes nothing there.
std::shared_ptr<FileIO> confine_to(std::shared_ptr<FileIO> io,
                                   std::function<std::vector<std::string>()> folders);

}  // namespace bergy::server
