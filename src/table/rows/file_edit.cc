#include "table/rows/file_edit.h"

#include <numeric>

#include "data/arrow_types.h"
#include "table/copy_on_write.h"
#include "table/rows/columns.h"
#include "table/rows/each_file.h"

namespace bergy {
namespace {

// `columns` end with the row id and the last updated sequence number. A null in either is inherited
// from the commit.
void update_lineage(const EditTarget& target, arrow::ArrayVector& columns,
                    std::span<const uint32_t> updated) {
  ArrayPtr& row_ids = columns[columns.size() - 2];
  ArrayPtr& sequence_numbers = columns.back();
  // What staged snapshots handed out is handed out anew if a rival commits first, so storing it
  // could give two rows one id.
  const TableMetadata* committed = target.committed.get();
  if (committed != nullptr &&
      committed->last_sequence_number != target.table.metadata->last_sequence_number) {
    row_ids = null_above(row_ids, committed->next_row_id - 1);
    sequence_numbers = null_above(sequence_numbers, committed->last_sequence_number);
  }
  std::vector<Replacement> replacements;
  replacements.reserve(updated.size());
  for (const uint32_t row : updated) replacements.push_back({.row = row});
  sequence_numbers = replace_values(sequence_numbers, {},
                                    make_constant_array({TypeKind::Long}, {}, 1), replacements);
}

}  // namespace

FileEdit::FileEdit(const EditTarget& target, const Clauses& clauses, const Schema& projection,
                   const DataFile& file, const PositionSet& deleted, BatchReader updates)
    : target_(target),
      clauses_(clauses),
      projection_(projection),
      file_(file),
      stored_(rewrite_projection(*target.table.metadata)),
      stored_arrow_(to_arrow(stored_)),
      deleted_(deleted),
      next_deleted_(deleted.begin()),
      updates_(std::move(updates)),
      ahead_(next_batch(*updates_)) {}

Batch FileEdit::surviving_rows(const Batch& batch) {
  const std::span<const int64_t> positions = positions_of(*batch);
  const int64_t last = positions.empty() ? -1 : positions.back();
  std::vector<int64_t> deleted;
  for (; next_deleted_ != deleted_.end() && std::cmp_less_equal(*next_deleted_, last);
       ++next_deleted_) {
    deleted.push_back(static_cast<int64_t>(*next_deleted_));
  }
  const Batch updates = updates_up_to(last);
  const auto updated =
      updates ? locate(positions, positions_of(*updates)) : std::vector<uint32_t>();
  return without_rows(apply(batch, updated, updates), locate(positions, deleted));
}

Batch FileEdit::updated_rows(const Batch& batch) {
  const std::span<const int64_t> positions = positions_of(*batch);
  const Batch updates = updates_up_to(positions.empty() ? -1 : positions.back());
  if (!updates) return apply(batch->Slice(0, 0), {}, nullptr);
  std::vector<uint32_t> rows = locate(positions, positions_of(*updates));
  const Batch picked = take_rows(target_.table.runtime, batch, rows);
  std::ranges::iota(rows, 0U);
  return apply(picked, rows, updates);
}

void FileEdit::check_complete() const {
  if (ahead_) refuse(positions_of(*ahead_).front());
  if (next_deleted_ != deleted_.end()) refuse(static_cast<int64_t>(*next_deleted_));
}

void FileEdit::refuse(int64_t position) const {
  throw Error(ErrorKind::InvalidArgument,
              format_text("there is no row to change at position {} of '{}'", position, file_.path),
              {.hint = "Take positions from a scan of the version that is being changed."});
}

std::vector<uint32_t> FileEdit::locate(std::span<const int64_t> positions,
                                       std::span<const int64_t> wanted) const {
  std::vector<uint32_t> rows;
  rows.reserve(wanted.size());
  uint32_t row = 0;
  for (const int64_t position : wanted) {
    while (positions[row] < position) ++row;
    if (positions[row] != position) refuse(position);
    rows.push_back(row);
  }
  return rows;
}

Batch FileEdit::updates_up_to(int64_t position) {
  std::vector<Batch> parts;
  while (ahead_) {
    const std::span<const int64_t> positions = positions_of(*ahead_);
    const int64_t count = std::ranges::upper_bound(positions, position) - positions.begin();
    if (count == 0) break;
    parts.push_back(ahead_->Slice(0, count));
    ahead_ = count < ahead_->num_rows() ? ahead_->Slice(count) : next_batch(*updates_);
  }
  return parts.empty() ? nullptr : concatenate(parts);
}

Batch FileEdit::apply(const Batch& batch, std::span<const uint32_t> rows,
                      const Batch& updates) const {
  arrow::ArrayVector columns;
  int next = 0;
  for (const Field& field : stored_.fields) {
    const bool was_read =
        next < std::ssize(projection_.fields) && projection_.fields[next].id == field.id;
    columns.push_back(was_read ? batch->column(next++)
                               : make_constant_array(field.type, {}, batch->num_rows()));
  }
  if (updates) {
    clauses_.assign(columns, rows, longs_of(*updates, updates->num_columns() + kUpdateClause),
                    *updates);
  }
  if (target_.table.metadata->format_version >= 3) update_lineage(target_, columns, rows);
  return arrow::RecordBatch::Make(stored_arrow_, batch->num_rows(), std::move(columns));
}

}  // namespace bergy
