#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "sql/duckdb_api.h"

namespace bergy::sql {

template <typename Handle, void (*Destroy)(Handle*)>
struct HandleDeleter {
  void operator()(Handle handle) const { Destroy(&handle); }
};

// Owns one of DuckDB's handles.
template <typename Handle, void (*Destroy)(Handle*)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HandleDeleter<Handle, Destroy>>;

using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;

// Copies and frees a string that DuckDB allocated.
inline std::string take_string(const char* text) {
  std::string copy = text == nullptr ? "" : text;
  duckdb_free(const_cast<char*>(text));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return copy;
}

}  // namespace bergy::sql
