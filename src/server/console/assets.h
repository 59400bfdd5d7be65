#pragma once

#include <span>
#include <string_view>

namespace bergy::server::console {

// One file of the console's pages.
struct Asset {
  std::string_view path;  // Such as "/index.html" or "/assets/index-HASH.js".
  std::string_view content_type;
  std::string_view gzip;  // The body, compressed.
};

// Defined by the source that the build generates from web/.
std::span<const Asset> assets();

}  // namespace bergy::server::console
