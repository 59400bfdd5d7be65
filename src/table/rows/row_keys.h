#pragma once

#include <string>
#include <vector>

#include "data/read/key_index.h"
#include "data/sorter.h"

namespace bergy {

// The columns that identify a row.
class RowKey {
 public:
  // The named columns of `table`, or with none its identifier fields.
  RowKey(const Schema& table, const std::vector<std::string>& names);

  const std::vector<int32_t>& ids() const { return ids_; }
  // The columns inside their structs: the schema of `keys` below.
  const Schema& schema() const { return schema_; }
  std::vector<Type> types() const;

  // Found by name among the columns of `rows`. Refuses a missing column and a null.
  Batch extract(const Batch& rows) const;
  KeyColumns columns(const arrow::RecordBatch& keys) const;
  // Bytes that are equal exactly when the keys are.
  std::shared_ptr<arrow::BinaryArray> encode(const arrow::RecordBatch& keys) const;
  // "id = 7, region = eu".
  std::string describe(const arrow::RecordBatch& keys, int64_t row) const;

 private:
  std::vector<int32_t> ids_;
  Schema schema_;
  SortKeys encode_;
};

// Sorts batches of `schema` by those fields, ascending.
SortKeys ascending_by(const std::vector<int32_t>& field_ids, const Schema& schema);

}  // namespace bergy
