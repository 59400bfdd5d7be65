#include "io/location.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/error.h"

namespace bergy {
namespace {

bool is_scheme_character(unsigned char c) {
  return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.';
}

}  // namespace

std::string scheme_of(std::string_view location) {
  const size_t colon = location.find(':');
  if (colon == std::string_view::npos) return "";
  const std::string_view prefix = location.substr(0, colon);
  if (!std::ranges::all_of(prefix, is_scheme_character)) return "";
  std::string scheme = to_lower(prefix);
  // A file may be named "10:30.csv".
  return scheme == "file" || location.substr(colon).starts_with(":/") ? scheme : "";
}

std::string_view without_trailing_slashes(std::string_view location) {
  while (location.size() > 1 && location.ends_with('/') && !location.ends_with(":/") &&
         !location.ends_with("://") && !location.ends_with(":///")) {
    location.remove_suffix(1);
  }
  return location;
}

std::string join_location(std::string_view folder, std::string_view name) {
  std::string joined(without_trailing_slashes(folder));
  if (!joined.empty() && !joined.ends_with('/')) joined += '/';
  while (name.starts_with('/')) name.remove_prefix(1);
  return joined.append(name);
}

std::string absolute_location(std::string_view path_or_uri) {
  namespace fs = std::filesystem;
  const std::optional<std::string> path = local_path(path_or_uri);
  if (!path || (path->starts_with('/') && *path != path_or_uri)) {
    return std::string(without_trailing_slashes(path_or_uri));
  }
  std::error_code error;
  fs::path absolute = fs::absolute(path->empty() ? "." : *path, error);
  // What ".." means depends on the links before it.
  if (!error && path->contains("..")) absolute = fs::weakly_canonical(absolute, error);
  if (error) fail(ErrorKind::Io, "cannot resolve '{}': {}", *path, error.message());
  return "file://" + std::string(without_trailing_slashes(absolute.lexically_normal().native()));
}

std::optional<std::string> local_path(std::string_view location) {
  const std::string scheme = scheme_of(location);
  if (scheme.empty()) return std::string(location);
  if (scheme != "file") return std::nullopt;
  location.remove_prefix(scheme.size() + 1);
  if (constexpr std::string_view kHost = "//localhost/"; location.starts_with(kHost)) {
    location.remove_prefix(kHost.size() - 1);
  } else if (location.starts_with("//")) {
    location.remove_prefix(2);
  }
  return std::string(location);
}

}  // namespace bergy
