#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/properties.h"
#include "catalog/catalog_backend.h"

namespace bergy {

// What the process was started with.
struct Environment {
  std::string folder;
  Properties variables;

  static Environment current();
};

struct Configuration {
  // Empty unless a file or a variable names one.
  std::string default_catalog;
  // By name, in lower case.
  std::map<std::string, Properties, std::less<>> catalogs;
};

// Reads `.bergy.yaml` and `.pyiceberg.yaml`, the nearest first. A catalog is defined by the first
// file that names it, and `PYICEBERG_CATALOG__NAME__KEY` variables go over that. Throws `Usage`.
Configuration read_configuration(const Environment& environment);

// The name and properties of the catalog that `connect` opens for these arguments.
BackendOptions resolve_catalog(std::string_view target, const std::string& warehouse,
                               const Properties& properties, const Environment& environment);

}  // namespace bergy
