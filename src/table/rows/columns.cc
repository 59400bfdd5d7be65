#include "table/rows/columns.h"

#include <numeric>

#include <arrow/array/concatenate.h>
#include <arrow/compute/api_vector.h>

#include "data/row_filter.h"

namespace bergy {
namespace {

ArrayPtr take(const ArrayPtr& values, const std::vector<uint32_t>& rows) {
  const arrow::UInt32Array indices(std::ssize(rows), arrow::Buffer::Wrap(rows));
  return value_or_throw(arrow::compute::Take(*values, indices));
}

ArrayPtr replace_whole(const ArrayPtr& column, const ArrayPtr& values,
                       std::span<const Replacement> replacements) {
  const auto length = static_cast<uint32_t>(column->length());
  const bool replaces_all = replacements.size() == length;
  std::vector<uint32_t> rows(length);
  std::ranges::iota(rows, 0U);
  for (const auto [row, source] : replacements) rows[row] = source + (replaces_all ? 0 : length);
  return take(replaces_all ? values : value_or_throw(arrow::Concatenate({column, values})), rows);
}

std::shared_ptr<arrow::Buffer> validity_of(const arrow::Array& column) {
  auto bits = value_or_throw(arrow::AllocateEmptyBitmap(column.length()));
  for (int64_t row = 0; row < column.length(); ++row) {
    arrow::bit_util::SetBitTo(bits->mutable_data(), row, column.IsValid(row));
  }
  return bits;
}

}  // namespace

ArrayPtr long_column(std::vector<int64_t> values) {
  const int64_t length = std::ssize(values);
  return std::make_shared<arrow::Int64Array>(length, arrow::Buffer::FromVector(std::move(values)));
}

std::span<const int64_t> longs_of(const arrow::RecordBatch& batch, int column) {
  return {batch.column_data(column)->GetValues<int64_t>(1), static_cast<size_t>(batch.num_rows())};
}

ArrayPtr replace_values(const ArrayPtr& column, std::span<const int> path, const ArrayPtr& values,
                        std::span<const Replacement> replacements) {
  if (replacements.empty()) return column;
  if (path.empty()) return replace_whole(column, values, replacements);

  const auto& parent = static_cast<const arrow::StructArray&>(*column);
  arrow::ArrayVector fields;
  for (int i = 0; i < parent.num_fields(); ++i) fields.push_back(child_of(parent, i));
  fields[path[0]] = replace_values(fields[path[0]], path.subspan(1), values, replacements);
  const auto validity = validity_of(parent);
  for (const Replacement& each : replacements) {
    arrow::bit_util::SetBit(validity->mutable_data(), each.row);
  }
  return std::make_shared<arrow::StructArray>(parent.type(), parent.length(), fields, validity);
}

Batch without_rows(const Batch& batch, std::span<const uint32_t> rows) {
  if (rows.empty()) return batch;
  const auto keep = value_or_throw(arrow::AllocateEmptyBitmap(batch->num_rows()));
  arrow::bit_util::SetBitsTo(keep->mutable_data(), 0, batch->num_rows(), true);
  for (const uint32_t row : rows) arrow::bit_util::ClearBit(keep->mutable_data(), row);
  return select_rows(batch, std::make_shared<arrow::BooleanArray>(batch->num_rows(), keep));
}

ArrayPtr null_above(const ArrayPtr& column, int64_t limit) {
  const auto validity = validity_of(*column);
  const int64_t* first = column->data()->GetValues<int64_t>(1);
  std::vector<int64_t> values(first, first + column->length());
  for (int64_t row = 0; row < column->length(); ++row) {
    if (values[row] > limit) arrow::bit_util::ClearBit(validity->mutable_data(), row);
  }
  return std::make_shared<arrow::Int64Array>(
      column->length(), arrow::Buffer::FromVector(std::move(values)), validity);
}

}  // namespace bergy
