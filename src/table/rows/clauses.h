#pragma once

#include <span>
#include <vector>

#include "data/arrow_status.h"
#include "table/row_options.h"

namespace bergy {

// The clauses of a row-level change, bound to a schema.
class Clauses {
 public:
  // One clause, which deletes.
  Clauses() = default;
  // Refuses a column that is missing, lies in a list or a map, or is assigned twice by one clause.
  Clauses(const Schema& schema, const std::vector<ColumnPath>& columns,
          std::vector<RowClause> clauses);

  size_t size() const { return clauses_.size(); }
  RowAction action(size_t clause) const { return clauses_[clause].action; }
  // An optional column for each that is assigned.
  const Schema& values() const { return values_; }
  // Whether every update replaces the whole of the top-level column at `index`.
  bool always_replaces(int index) const;

  // `given` has a column for each of `values`, by position.
  Batch conform_values(const Batch& given) const;
  // The columns that an insert gives, under the table's names.
  Batch inserted_columns(size_t clause, const Batch& values) const;
  // Gives row `rows[i]` of the table's `columns` what clause `clauses[i]` assigns of row `i` of
  // `values`, whose first columns are those of `values()`.
  void assign(arrow::ArrayVector& columns, std::span<const uint32_t> rows,
              std::span<const int64_t> clauses, const arrow::RecordBatch& values) const;

 private:
  void check(const RowClause& clause) const;

  std::vector<RowClause> clauses_ = {RowClause{}};
  Schema values_;
  // For each value, the positions of the fields from the top level down to its own.
  std::vector<std::vector<int>> paths_;
};

// A clause that assigns the first `count` columns.
RowClause assigning_all(RowAction action, size_t count);

}  // namespace bergy
