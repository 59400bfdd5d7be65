#include "base/error.h"
#include "catalog/catalog_backend.h"
#include "catalog/rest/properties.h"
#include "catalog/rest/rest_catalog.h"
#include "catalog/sql/sql_catalog.h"
#include "catalog/sql/sqlite.h"

namespace bergy {
namespace {

// "postgresql" for "jdbc:postgresql://...". The rest of a URI may hold a password.
std::string kind_of(std::string_view uri) {
  if (uri.starts_with("jdbc:")) uri.remove_prefix(5);
  const size_t colon = uri.find(':');
  return colon == std::string_view::npos ? "" : to_lower(uri.substr(0, colon));
}

[[noreturn]] void refuse(std::string_view kind) {
  throw Error(ErrorKind::Unsupported, format_text("'{}' catalogs are not supported", kind),
              {.hint = "Use a warehouse folder, or a sqlite:, http: or https: URI."});
}

}  // namespace

std::shared_ptr<CatalogBackend> open_backend(const BackendOptions& options) {
  if (is_rest_catalog(options.properties)) return std::make_shared<RestCatalog>(options);
  const std::string type = to_lower(text_property(options.properties, "type", "sql"));
  if (type != "sql" && type != "jdbc") refuse(type);
  const std::string uri = text_property(options.properties, "uri");
  const std::string kind = kind_of(uri);
  if (kind.empty()) {
    fail(ErrorKind::Usage, "the catalog '{}' needs a 'uri' such as sqlite:catalog.db",
         options.name);
  }
  if (kind != "sqlite" && !kind.starts_with("sqlite+")) refuse(kind);
  return std::make_shared<SqlCatalog>(options,
                                      open_sqlite(uri, options.properties, options.runtime));
}

}  // namespace bergy
