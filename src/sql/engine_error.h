#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/sql_text.h"

namespace bergy::sql {

// The error that DuckDB reported as `report`, in JSON or as plain text, when it ran `sql`.
// A missing column is compared with DuckDB's own candidates and with `columns`.
Error translate_error(std::string_view report, const SqlText& sql,
                      std::span<const std::string> columns);

}  // namespace bergy::sql
