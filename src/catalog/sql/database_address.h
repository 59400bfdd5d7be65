#pragma once

#include <string>
#include <string_view>

#include "base/properties.h"

namespace bergy {

// "postgresql" for "jdbc:postgresql://..." and for "postgresql+psycopg2://...". Empty for text that
// has no scheme. Unlike the rest of a URI, it is fit for a message.
std::string kind_of_uri(std::string_view uri);

// A database server, from a URI in the spelling of libpq, JDBC or SQLAlchemy.
struct DatabaseAddress {
  // As in "a:5432,b:5432", which is fit for a message.
  std::string hosts;
  std::string database;
  // The query's, and over them the catalog's `jdbc.*` properties, with keys in lower case.
  // Has "user" and "password".
  Properties settings;

  static DatabaseAddress parse(std::string_view uri, const Properties& properties);
};

// "[::1]:5" to "::1" and "5". The port may be empty.
std::pair<std::string, std::string> split_host(std::string_view host_and_port);

}  // namespace bergy
