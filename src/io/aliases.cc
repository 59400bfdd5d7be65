#include "io/aliases.h"

#include "io/location.h"

namespace bergy {

std::string store_scheme_of(std::string_view location) {
  const std::string scheme = scheme_of(location);
  return scheme == "s3a" || scheme == "s3n" ? "s3" : scheme;
}

std::string comparable_location(std::string_view location) {
  if (std::optional<std::string> path = local_path(location)) return *std::move(path);
  return store_scheme_of(location).append(location.substr(scheme_of(location).size()));
}

}  // namespace bergy
