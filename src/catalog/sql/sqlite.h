#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/properties.h"
#include "base/runtime.h"
#include "catalog/sql/database.h"

namespace bergy {

bool is_sqlite_uri(std::string_view uri);
// Absolute, or ":memory:".
std::string sqlite_path(std::string_view uri);

// `uri` is "sqlite:PATH", Java's "jdbc:sqlite:PATH" or PyIceberg's "sqlite:///PATH". Nothing is
// opened until it is used.
std::unique_ptr<Database> open_sqlite(std::string_view uri, const Properties& properties,
                                      const Runtime& runtime);

}  // namespace bergy
