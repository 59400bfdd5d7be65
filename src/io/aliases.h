#pragma once

#include <string>
#include <string_view>

namespace bergy {

// The scheme of a location, with "s3" for Hadoop's `s3a` and `s3n`.
std::string store_scheme_of(std::string_view location);

// One spelling for `/a`, `file:/a` and `file:///a`, and one for the schemes of S3.
std::string comparable_location(std::string_view location);

}  // namespace bergy
