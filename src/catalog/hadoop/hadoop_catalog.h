#pragma once

#include "catalog/catalog_backend.h"

namespace bergy {

bool is_hadoop_catalog(const Properties& properties);
// From its `uri`, else its `warehouse`.
std::string hadoop_warehouse(const Properties& properties);

// A catalog that is a tree of folders, as Java's HadoopCatalog keeps it: a table's current version
// is its highest `metadata/vN.metadata.json`, and whoever creates the next one has committed.
std::shared_ptr<CatalogBackend> make_hadoop_catalog(const BackendOptions& options);

}  // namespace bergy
