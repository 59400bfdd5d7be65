#include "catalog/catalog_backend.h"

#include "base/error.h"

namespace bergy {

LoadedTable CatalogBackend::load_table_version(const Identifier& /*table*/,
                                               const std::string& /*version*/) {
  fail(ErrorKind::Unsupported, "this catalog cannot load an earlier version of a table");
}

LoadedTable CatalogBackend::unregister_table(const Identifier& /*table*/) {
  fail(ErrorKind::Unsupported, "this catalog cannot unregister a table");
}

LoadedTable CatalogBackend::create_table(const Identifier& /*table*/,
                                         const TableMetadata& /*draft*/, bool /*staged*/) {
  fail(ErrorKind::Unsupported, "this catalog creates tables only by a commit");
}

ViewMetadataPtr CatalogBackend::register_view(const Identifier& /*view*/,
                                              const std::string& /*metadata_location*/) {
  fail(ErrorKind::Unsupported, "this catalog cannot register a view");
}

}  // namespace bergy
