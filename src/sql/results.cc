#include "sql/results.h"

#include "base/plural.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"

namespace bergy::sql {

SqlResult result_of(const std::vector<ResultColumn>& columns, const Rows& rows) {
  Schema schema;
  for (const ResultColumn& column : columns) {
    schema.fields.push_back({.id = static_cast<int32_t>(schema.fields.size()) + 1,
                             .name = std::string(column.name),
                             .type = {.kind = column.kind}});
  }
  return {.rows = value_or_throw(arrow::RecordBatchReader::Make({make_batch(schema, rows)}))};
}

std::string count_rows(int64_t count) { return count_of(count, "row"); }

}  // namespace bergy::sql
