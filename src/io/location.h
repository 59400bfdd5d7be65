#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bergy {

// In lower case; empty for a bare path.
std::string scheme_of(std::string_view location);

// The slash that stands for a root stays.
std::string_view without_trailing_slashes(std::string_view location);

// With exactly one slash between the two.
std::string join_location(std::string_view folder, std::string_view name);

// A URI stays as it is, less trailing slashes. A path becomes an absolute `file://` URI.
std::string absolute_location(std::string_view path_or_uri);

// The path of a `file:` URI or a bare path; nothing for any other scheme.
std::optional<std::string> local_path(std::string_view location);

}  // namespace bergy
