#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bergy/sql.h"

namespace bergy::test {

// A result as text, with " | " between columns.
struct Outcome {
  std::string columns;
  std::vector<std::string> rows;
  std::string status;
};

// Of the script's last statement.
Outcome run_sql(SqlConnection& connection, std::string_view script);

}  // namespace bergy::test
