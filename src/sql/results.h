#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/sql.h"
#include "format/type.h"

namespace bergy::sql {

struct ResultColumn {
  std::string_view name;
  TypeKind kind = TypeKind::String;
};

using Row = std::vector<Value>;
using Rows = std::vector<Row>;

SqlResult result_of(const std::vector<ResultColumn>& columns, const Rows& rows);

// "1 row", "3 rows".
std::string count_rows(int64_t count);

}  // namespace bergy::sql
