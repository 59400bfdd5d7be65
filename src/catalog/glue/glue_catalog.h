#pragma once

#include "catalog/catalog_backend.h"

namespace bergy {

// Iceberg tables in AWS Glue's Data Catalog, as Java's GlueCatalog keeps them.
std::shared_ptr<CatalogBackend> make_glue_catalog(const BackendOptions& options);

}  // namespace bergy
