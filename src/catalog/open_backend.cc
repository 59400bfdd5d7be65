#include "base/error.h"
#include "catalog/catalog_backend.h"
#include "catalog/glue/glue_catalog.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "catalog/hive/hive_catalog.h"
#include "catalog/nessie/nessie_catalog.h"
#include "catalog/rest/properties.h"
#include "catalog/rest/rest_catalog.h"
#include "catalog/sql/open_database.h"
#include "catalog/sql/sql_catalog.h"

namespace bergy {
namespace {

std::shared_ptr<CatalogBackend> open_sql_catalog(const BackendOptions& options) {
  const std::string uri = text_property(options.properties, "uri");
  const int64_t connections =
      is_database_server_uri(uri)
          ? std::clamp<int64_t>(integer_property(options.properties, "clients", 8), 1, 1000)
          : 1;
  return std::make_shared<SqlCatalog>(options, connections, [options, uri] {
    return open_database(uri, options.properties, options.runtime, "iceberg_tables");
  });
}

}  // namespace

std::shared_ptr<CatalogBackend> open_backend(const BackendOptions& options) {
  if (is_rest_catalog(options.properties)) return std::make_shared<RestCatalog>(options);
  const std::string uri = text_property(options.properties, "uri");
  std::string kind = to_lower(text_property(options.properties, "type"));
  if (kind.empty() || kind == "sql" || kind == "jdbc") kind = kind_of_uri(uri);
  if (kind.empty()) {
    fail(ErrorKind::Usage, "the catalog '{}' needs a 'uri' such as sqlite:catalog.db",
         options.name);
  }
  if (kind == "sqlite" || is_database_server_uri(kind + ':')) return open_sql_catalog(options);
  if (kind == "hadoop") return make_hadoop_catalog(options);
  if (kind == "hive" || kind == "thrift") return std::make_shared<HiveCatalog>(options);
  if (kind == "glue") return make_glue_catalog(options);
  if (kind == "nessie") return std::make_shared<NessieCatalog>(options);
  throw Error(ErrorKind::Unsupported, format_text("'{}' catalogs are not supported", kind),
              {.hint = "Use a warehouse folder, or a sqlite:, postgresql:, mysql:, http:, https:, "
                       "thrift:, glue:, nessie+https: or hadoop: URI."});
}

}  // namespace bergy
