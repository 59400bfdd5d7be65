#pragma once

#include "table/rows/row_editor.h"

namespace bergy {

// Updates on their way to their files are the clauses' values and then these, counted from the end.
enum UpdateColumn : int8_t { kUpdateClause = -3, kUpdateTask = -2, kUpdatePosition = -1 };

// Applies the edits of one data file to its batches as they are read.
class FileEdit {
 public:
  // The batches will have the columns of `projection`, then `_pos`. `updates` is in order of
  // position.
  FileEdit(const EditTarget& target, const Clauses& clauses, const Schema& projection,
           const DataFile& file, const PositionSet& deleted, BatchReader updates);

  // These give the columns of `rewrite_projection`.
  Batch surviving_rows(const Batch& batch);
  Batch updated_rows(const Batch& batch);

  bool has_updates_left() const { return ahead_ != nullptr; }
  // Throws if an edit's row never came.
  void check_complete() const;

 private:
  [[noreturn]] void refuse(int64_t position) const;
  // The rows of a batch that have the `wanted` positions.
  std::vector<uint32_t> locate(std::span<const int64_t> positions,
                               std::span<const int64_t> wanted) const;
  // Null when there are none.
  Batch updates_up_to(int64_t position);
  Batch apply(const Batch& batch, std::span<const uint32_t> rows, const Batch& updates) const;

  const EditTarget& target_;
  const Clauses& clauses_;
  const Schema& projection_;
  const DataFile& file_;
  Schema stored_;
  std::shared_ptr<arrow::Schema> stored_arrow_;
  const PositionSet& deleted_;
  PositionSet::const_iterator next_deleted_;
  BatchReader updates_;
  Batch ahead_;
};

}  // namespace bergy
