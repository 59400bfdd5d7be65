#include "catalog/sql/open_database.h"

#include "catalog/sql/sqlite.h"

namespace bergy {
namespace {

bool is_postgres(std::string_view kind) { return kind == "postgresql" || kind == "postgres"; }

}  // namespace

bool is_database_server_uri(std::string_view uri) {
  const std::string kind = kind_of_uri(uri);
  return is_postgres(kind) || kind == "mysql" || kind == "mariadb";
}

std::unique_ptr<Database> open_database(std::string_view uri, const Properties& properties,
                                        const Runtime& runtime, std::string_view lock_name) {
  if (!is_database_server_uri(uri)) return open_sqlite(uri, properties, runtime);
  const auto open = is_postgres(kind_of_uri(uri)) ? open_postgres : open_mysql;
  return open(DatabaseAddress::parse(uri, properties), lock_name);
}

std::string with_parameters(std::string_view sql, const std::function<std::string(size_t)>& spell) {
  std::string text;
  for (size_t place = 0; const char c : sql) {
    if (c == '?') {
      text += spell(place++);
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace bergy
