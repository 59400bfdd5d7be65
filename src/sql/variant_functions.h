#pragma once

#include <string_view>

#include "sql/duckdb_api.h"

// Queries hold a variant in its encoded form, which keeps every value exact. These functions make
// and open it.
namespace bergy::sql {

// variant_to_json(v) and parse_json(text).
void install_variant_functions(duckdb_connection connection);

inline constexpr std::string_view kVariantMacros = R"(
  CREATE MACRO to_variant(x) AS CASE WHEN x IS NOT NULL THEN
    CAST(variant_to_parquet_variant(CAST(x AS VARIANT)) AS STRUCT(metadata BLOB, value BLOB)) END;
  CREATE MACRO variant_get(v, path) AS json_extract_string(variant_to_json(v), path);
)";

}  // namespace bergy::sql
