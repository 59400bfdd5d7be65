#pragma once

#include <memory>

#include "table/row_options.h"

namespace bergy {

// Applies a stream of upserts and deletes without reading the table, by equality deletes: writing
// is cheap and conflicts with no other change to rows, and reading pays until a compaction.
// For one thread at a time. What is not committed is lost with the writer.
class UpsertWriter {
 public:
  struct State;
  explicit UpsertWriter(std::shared_ptr<State> state);

  // Whole rows: a missing column takes its default. Of several changes to one key, the last wins.
  // A batch that is refused leaves the earlier ones in place.
  void upsert(const std::shared_ptr<arrow::RecordBatch>& rows);
  // Only the key's columns are looked at.
  void remove(const std::shared_ptr<arrow::RecordBatch>& keys);

  // Makes one snapshot of what was given since the last commit. `summary` can hold the position in
  // the stream. After a failure the changes are still here, and committing again is safe.
  WriteResult commit(const Properties& summary = {});

 private:
  std::shared_ptr<State> state_;
};

}  // namespace bergy
