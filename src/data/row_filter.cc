#include "data/row_filter.h"

#include <bit>
#include <cstring>

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <arrow/util/bitmap_ops.h>

#include "base/overloaded.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"

namespace bergy {
namespace {

// A bit for each row. Bits past the last row mean nothing.
using Mask = std::vector<uint64_t>;

Mask constant_mask(int64_t rows, bool value) {
  return Mask((rows + 63) / 64, value ? ~uint64_t{0} : 0);
}

// Results go to bytes first, in a loop that the compiler can vectorise, and are then packed.
template <typename Passes>
Mask mask_where(int64_t rows, Passes passes) {
  Mask mask = constant_mask(rows, false);
  for (int64_t first = 0; first < rows; first += 64) {
    uint8_t flags[64] = {};
    const int64_t count = std::min<int64_t>(64, rows - first);
    for (int64_t i = 0; i < count; ++i) flags[i] = passes(first + i);
    for (int byte = 0; byte < 8; ++byte) {
      uint64_t eight = 0;
      std::memcpy(&eight, flags + 8 * byte, sizeof eight);
      mask[first / 64] |= (eight * 0x0102040810204080 >> 56) << (8 * byte);
    }
  }
  return mask;
}

Mask invert(Mask mask) {
  for (uint64_t& word : mask) word = ~word;
  return mask;
}

// For a column whose order is that of `Key`'s operators. Nothing for a test that has no fast path.
template <typename Key, typename KeyAt>
std::optional<Mask> compare_keys(const Filter::Test& test, int64_t rows, KeyAt at) {
  if (test.values.empty()) return std::nullopt;
  std::vector<Key> keys;
  for (const Value& value : test.values) keys.push_back(std::get<Key>(view_of(value)));
  const Key key = keys[0];
  const auto equal = [&] {
    if (keys.size() == 1) return mask_where(rows, [&](int64_t i) { return at(i) == key; });
    return mask_where(rows, [&](int64_t i) {
      const auto found = std::ranges::lower_bound(keys, Key(at(i)));
      return found != keys.end() && *found == at(i);
    });
  };
  switch (test.op) {
    case Op::Lt: return mask_where(rows, [&](int64_t i) { return at(i) < key; });
    case Op::LtEq: return mask_where(rows, [&](int64_t i) { return at(i) <= key; });
    case Op::Gt: return mask_where(rows, [&](int64_t i) { return at(i) > key; });
    case Op::GtEq: return mask_where(rows, [&](int64_t i) { return at(i) >= key; });
    case Op::Eq:
    case Op::In: return equal();
    case Op::NotEq:
    case Op::NotIn: return invert(equal());
    case Op::IsNull:
    case Op::NotNull:
    case Op::IsNan:
    case Op::NotNan:
    case Op::StartsWith:
    case Op::NotStartsWith: break;
  }
  return std::nullopt;
}

template <typename Key, typename Stored>
std::optional<Mask> compare_numbers(const Filter::Test& test, const arrow::Array& column) {
  const Stored* values = column.data()->GetValues<Stored>(1);
  return compare_keys<Key>(test, column.length(), [values](int64_t i) { return values[i]; });
}

std::optional<Mask> compare_quickly(const Filter::Test& test, const arrow::Array& column) {
  // How the two zeros compare is for `matches` to say.
  const auto is_zero = [](const Value& value) { return std::get<double>(value) == 0; };
  if (test.type.is_floating() && std::ranges::any_of(test.values, is_zero)) return std::nullopt;

  const arrow::DataType& type = *column.type();
  if (type.id() == arrow::Type::FLOAT) return compare_numbers<double, float>(test, column);
  if (type.id() == arrow::Type::DOUBLE) return compare_numbers<double, double>(test, column);
  if (arrow::is_integer(type) || arrow::is_temporal(type)) {
    return type.byte_width() == 4 ? compare_numbers<int64_t, int32_t>(test, column)
                                  : compare_numbers<int64_t, int64_t>(test, column);
  }
  if (type.id() == arrow::Type::DECIMAL128) {
    const auto& decimals = static_cast<const arrow::Decimal128Array&>(column);
    return compare_keys<Int128>(test, column.length(), [&](int64_t i) {
      Int128 unscaled = 0;
      std::memcpy(&unscaled, decimals.GetValue(i), sizeof unscaled);
      return unscaled;
    });
  }
  if (arrow::is_binary_like(type)) {
    const auto& strings = static_cast<const arrow::BinaryArray&>(column);
    return compare_keys<std::string_view>(test, column.length(),
                                          [&](int64_t i) { return strings.GetView(i); });
  }
  return std::nullopt;
}

// What the rows that are not null give.
Mask test_values(const Filter::Test& test, const arrow::Array& column) {
  if (test.op == Op::IsNull || test.op == Op::NotNull) {
    return constant_mask(column.length(), test.op == Op::NotNull);
  }
  if (std::optional<Mask> mask = compare_quickly(test, column)) return std::move(*mask);
  return mask_where(column.length(),
                    [&](int64_t i) { return matches(test, view_at(test.type, column, i)); });
}

Mask test_column(const Filter::Test& test, const arrow::Array& column) {
  const bool null_passes = matches(test, ValueView{});
  if (column.null_count() == column.length()) return constant_mask(column.length(), null_passes);
  Mask mask = test_values(test, column);
  if (column.null_count() == 0) return mask;
  Mask valid = constant_mask(column.length(), false);
  arrow::internal::CopyBitmap(column.null_bitmap_data(), column.offset(), column.length(),
                              reinterpret_cast<uint8_t*>(valid.data()), 0);
  for (size_t i = 0; i < mask.size(); ++i)
    mask[i] = null_passes ? mask[i] | ~valid[i] : mask[i] & valid[i];
  return mask;
}

Mask mask_of(const Filter& filter, const Schema& schema, const arrow::RecordBatch& batch) {
  const auto combine = [&](const std::vector<Filter>& operands, bool all) {
    Mask mask = constant_mask(batch.num_rows(), all);
    for (const Filter& operand : operands) {
      const Mask next = mask_of(operand, schema, batch);
      for (size_t i = 0; i < mask.size(); ++i)
        mask[i] = all ? mask[i] & next[i] : mask[i] | next[i];
    }
    return mask;
  };
  return std::visit(Overloaded{
                        [&](bool constant) { return constant_mask(batch.num_rows(), constant); },
                        [&](const Filter::Test& test) {
                          return test_column(
                              test, *find_column(schema, batch, schema.ancestry(test.field_id)));
                        },
                        [&](const Filter::And& all) { return combine(all.operands, true); },
                        [&](const Filter::Or& any) { return combine(any.operands, false); },
                    },
                    filter.node);
}

std::vector<int64_t> rows_where(const arrow::BooleanArray& mask, int64_t count) {
  std::vector<int64_t> rows(count);
  int64_t* next = rows.data();
  for (int64_t first = 0; first < mask.length(); first += 64) {
    uint64_t word = 0;
    arrow::internal::CopyBitmap(mask.values()->data(), mask.offset() + first,
                                std::min<int64_t>(64, mask.length() - first),
                                reinterpret_cast<uint8_t*>(&word), 0);
    for (; word != 0; word &= word - 1) *next++ = first + std::countr_zero(word);
  }
  return rows;
}

// Several times quicker than Arrow's filter when the runs of kept rows are short.
template <size_t Width>
std::shared_ptr<arrow::ArrayData> gather(const arrow::ArrayData& column,
                                         const std::vector<int64_t>& rows) {
  const int64_t count = std::ssize(rows);
  std::shared_ptr<arrow::Buffer> values = value_or_throw(arrow::AllocateBuffer(count * Width));
  const uint8_t* from = column.GetValues<uint8_t>(1, column.offset * Width);
  uint8_t* to = values->mutable_data();
  for (const int64_t row : rows)
    std::memcpy(std::exchange(to, to + Width), from + row * Width, Width);

  std::shared_ptr<arrow::Buffer> validity;
  if (column.GetNullCount() > 0) {
    const uint8_t* valid = column.buffers[0]->data();
    validity = arrow::Buffer::FromVector(mask_where(
        count, [&](int64_t i) { return arrow::bit_util::GetBit(valid, column.offset + rows[i]); }));
  }
  return arrow::ArrayData::Make(column.type, count, {std::move(validity), std::move(values)});
}

}  // namespace

std::shared_ptr<arrow::BooleanArray> evaluate(const Filter& filter, const Schema& schema,
                                              const arrow::RecordBatch& batch) {
  const Mask mask = mask_of(filter, schema, batch);
  const size_t bytes = mask.size() * sizeof(uint64_t);
  std::shared_ptr<arrow::Buffer> bits =
      value_or_throw(arrow::AllocateBuffer(static_cast<int64_t>(bytes)));
  if (bytes > 0) std::memcpy(bits->mutable_data(), mask.data(), bytes);
  return std::make_shared<arrow::BooleanArray>(batch.num_rows(), std::move(bits), nullptr, 0);
}

Batch select_rows(const Batch& batch, const std::shared_ptr<arrow::BooleanArray>& mask) {
  const int64_t count = mask->true_count();
  if (count == batch->num_rows()) return batch;
  const std::vector<int64_t> rows = rows_where(*mask, count);
  // A slice keeps the whole batch in memory, so a small one is copied too.
  if (count > batch->num_rows() / 2 && rows.back() - rows.front() + 1 == count) {
    return batch->Slice(rows.front(), count);
  }
  arrow::ArrayDataVector columns;
  for (const auto& column : batch->column_data()) {
    const int width =
        column->type->id() == arrow::Type::DICTIONARY ? 0 : column->type->byte_width();
    columns.push_back(width == 4    ? gather<4>(*column, rows)
                      : width == 8  ? gather<8>(*column, rows)
                      : width == 16 ? gather<16>(*column, rows)
                                    : value_or_throw(arrow::compute::Filter(column, mask)).array());
  }
  return arrow::RecordBatch::Make(batch->schema(), count, std::move(columns));
}

}  // namespace bergy
