#pragma once

#include "manifest/deletion_vector.h"
#include "table/rows/row_keys.h"
#include "table/rows/spool.h"
#include "table/write.h"

namespace bergy {

// Upserts and deletes by key, which become new rows and equality deletes without a look at the
// table. Equality deletes spare the rows of their own commit, so only the last word on each key is
// written.
class UpsertBuffer {
 public:
  UpsertBuffer(const TableContext& table, const std::vector<std::string>& on);

  // A batch that is refused leaves the buffer as it was.
  void upsert(const Batch& rows);
  void remove(const Batch& keys);

  WriteResult stage(PendingTable& table, const WriteOptions& options) const;

 private:
  // `first_row` is the number of the first key's row among those upserted; none for deletes.
  void add_keys(const Batch& keys, std::optional<int64_t> first_row);
  // Returns the numbers of the rows that a later upsert or delete superseded.
  PositionSet write_deletes(PendingTable& table, int32_t spec_id, SnapshotChange& change) const;

  Schema schema_;
  RowKey key_;
  Spool rows_;
  // Each with the number of its row, or -1 for a delete.
  Spool keys_;
};

}  // namespace bergy
