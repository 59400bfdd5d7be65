#pragma once

#include <optional>

#include "table/row_options.h"
#include "table/rows/row_keys.h"
#include "table/rows/spool.h"
#include "table/write.h"

namespace bergy {

// Updates the stored rows whose keys are in a source, and inserts the source's other rows.
// The source is read once, however often the upsert is staged.
class Upsert {
 public:
  Upsert(BatchReader source, UpsertOptions options);

  RowsResult stage(PendingTable& table);

 private:
  void spool_source(const Schema& columns, const Runtime& runtime);

  BatchReader source_;  // Null once all of it is in `rows_`.
  std::shared_ptr<arrow::Schema> source_schema_;
  UpsertOptions options_;
  std::optional<Spool> rows_;
};

}  // namespace bergy
