#include "sql/rows.h"

#include "data/arrow_types.h"
#include "data/conform.h"
#include "format/value_codec.h"

namespace bergy::test {
namespace {

void append_rows(std::vector<std::string>& rows, const arrow::RecordBatch& given) {
  // A result may repeat a name, and a schema may not.
  std::vector<std::string> names;
  for (int i = 0; i < given.num_columns(); ++i) names.push_back(format_text("c{}", i));
  const Batch renamed = value_or_throw(given.RenameColumns(names));
  throw_if_failed(renamed->ValidateFull());
  const Schema schema = from_arrow(*renamed->schema(), kLatestFormatVersion);
  const Batch batch = conform(renamed, schema);
  for (int64_t row = 0; row < batch->num_rows(); ++row) {
    std::vector<std::string> cells;
    for (const Field& field : schema.fields) {
      const Value value = value_at(field.type, *batch->columns()[cells.size()], row);
      cells.push_back(format_value(field.type, value));
    }
    rows.push_back(join(cells, " | "));
  }
}

}  // namespace

Outcome run_sql(SqlConnection& connection, std::string_view script) {
  Outcome outcome;
  connection.run(script, [&](const SqlResult& result) {
    outcome = {.status = result.status};
    if (!result.rows) return;
    outcome.columns = join(result.rows->schema()->field_names(), " | ");
    while (const Batch batch = next_batch(*result.rows)) append_rows(outcome.rows, *batch);
  });
  return outcome;
}

}  // namespace bergy::test
