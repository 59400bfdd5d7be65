#include "data/read/orc_arrays.h"

#include <cstring>

#include <arrow/api.h>
#include <arrow/util/bitmap_generate.h>
#include <orc/Type.hh>
#include <orc/Vector.hh>

#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "format/calendar.h"

namespace bergy {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;

// Hive 0.11 recorded neither figure; ORC's reader gives its decimals these.
constexpr int kHivePrecision = 38;
constexpr int kHiveScale = 6;

std::shared_ptr<arrow::Field> describe_field(const std::string& name, const orc::Type& type,
                                             std::vector<uint64_t>& leaf_columns);

// The other `iceberg.` attributes say nothing that the wanted type does not.
std::shared_ptr<arrow::DataType> describe_type(const orc::Type& type,
                                               std::vector<uint64_t>& leaf_columns) {
  const auto part = [&](const char* name, uint64_t index) {
    return describe_field(name, *type.getSubtype(index), leaf_columns);
  };
  const auto leaf = [&](std::shared_ptr<arrow::DataType> described) {
    leaf_columns.push_back(type.getColumnId());
    return described;
  };
  switch (type.getKind()) {
    case orc::BOOLEAN: return leaf(arrow::boolean());
    case orc::BYTE:
    case orc::SHORT:
    case orc::INT: return leaf(arrow::int32());
    case orc::LONG: return leaf(arrow::int64());
    case orc::FLOAT: return leaf(arrow::float32());
    case orc::DOUBLE: return leaf(arrow::float64());
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR: return leaf(arrow::utf8());
    case orc::BINARY:
    case orc::GEOMETRY:
    case orc::GEOGRAPHY: return leaf(arrow::binary());
    case orc::DATE: return leaf(arrow::date32());
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT: return leaf(arrow::timestamp(arrow::TimeUnit::MICRO));
    case orc::DECIMAL:
      if (type.getPrecision() == 0) return leaf(arrow::decimal128(kHivePrecision, kHiveScale));
      return leaf(
          value_or_throw(arrow::Decimal128Type::Make(static_cast<int32_t>(type.getPrecision()),
                                                     static_cast<int32_t>(type.getScale())),
                         ErrorKind::Corrupt));
    case orc::UNION: return leaf(arrow::dense_union(arrow::FieldVector()));
    case orc::STRUCT: return arrow::struct_(describe_orc_fields(type, leaf_columns));
    case orc::LIST: return arrow::list(part("element", 0));
    case orc::MAP: {
      const auto key = part("key", 0)->WithNullable(false);
      return std::make_shared<arrow::MapType>(key, part("value", 1));
    }
  }
  fail(ErrorKind::Corrupt, "a column has the unknown ORC type {}",
       static_cast<int>(type.getKind()));
}

std::shared_ptr<arrow::Field> describe_field(const std::string& name, const orc::Type& type,
                                             std::vector<uint64_t>& leaf_columns) {
  const std::string id =
      type.hasAttributeKey("iceberg.id") ? type.getAttributeValue("iceberg.id") : "";
  return arrow::field(name, describe_type(type, leaf_columns),
                      arrow::key_value_metadata({kFieldIdKey}, {id}));
}

template <typename BitAt>
BufferPtr pack_bits(int64_t length, BitAt bit_at) {
  BufferPtr bits = value_or_throw(arrow::AllocateEmptyBitmap(length));
  int64_t row = 0;
  arrow::internal::GenerateBitsUnrolled(bits->mutable_data(), 0, length,
                                        [&]() -> bool { return bit_at(row++); });
  return bits;
}

// ORC leaves anything at all in the place of a null.
bool is_valid(const orc::ColumnVectorBatch& batch, int64_t row) {
  return !batch.hasNulls || batch.notNull.data()[row] != 0;
}

template <typename T, typename ValueAt>
BufferPtr copy_values(const orc::ColumnVectorBatch& batch, int64_t length, ValueAt value_at) {
  BufferPtr buffer = value_or_throw(arrow::AllocateBuffer(length * int64_t{sizeof(T)}));
  T* values = buffer->mutable_data_as<T>();
  for (int64_t row = 0; row < length; ++row)
    values[row] = is_valid(batch, row) ? static_cast<T>(value_at(row)) : T{};
  return buffer;
}

template <typename T, typename OrcBatch>
BufferPtr copy_numbers(const orc::ColumnVectorBatch& batch, int64_t length) {
  const auto* values = dynamic_cast<const OrcBatch&>(batch).data.data();
  return copy_values<T>(batch, length, [&](int64_t row) { return values[row]; });
}

BufferPtr copy_decimals(const orc::ColumnVectorBatch& batch, int64_t length) {
  if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&batch)) {
    return copy_values<Int128>(batch, length,
                               [&](int64_t row) { return narrow->values.data()[row]; });
  }
  const orc::Int128* wide = dynamic_cast<const orc::Decimal128VectorBatch&>(batch).values.data();
  return copy_values<Int128>(batch, length, [&](int64_t row) {
    return Int128{wide[row].getHighBits()} << 64 | wide[row].getLowBits();
  });
}

BufferPtr copy_timestamps(const orc::ColumnVectorBatch& batch, int64_t length, bool in_nanos) {
  const auto& stamps = dynamic_cast<const orc::TimestampVectorBatch&>(batch);
  return copy_values<int64_t>(batch, length, [&](int64_t row) {
    const int64_t seconds = stamps.data.data()[row];
    const int64_t nanos = stamps.nanoseconds.data()[row];
    const Int128 steps = in_nanos ? Int128{seconds} * kNanosPerSecond + nanos
                                  : Int128{seconds} * 1'000'000 + floor_divide(nanos, 1'000);
    if (steps != static_cast<int64_t>(steps)) {
      fail(ErrorKind::Corrupt, "a timestamp {} seconds from 1970 is out of its type's range",
           seconds);
    }
    return steps;
  });
}

int32_t checked_offset(int64_t offset) {
  if (offset < 0 || offset > INT32_MAX)
    fail(ErrorKind::Unsupported, "a column holds over 2 GiB in one batch of rows");
  return static_cast<int32_t>(offset);
}

arrow::BufferVector copy_strings(const orc::ColumnVectorBatch& batch, int64_t length) {
  const auto& strings = dynamic_cast<const orc::StringVectorBatch&>(batch);
  std::vector<int32_t> offsets(length + 1);
  for (int64_t row = 0; row < length; ++row) {
    const int64_t size = is_valid(batch, row) ? checked_offset(strings.length.data()[row]) : 0;
    offsets[row + 1] = checked_offset(offsets[row] + size);
  }
  BufferPtr bytes = value_or_throw(arrow::AllocateBuffer(offsets.back()));
  for (int64_t row = 0; row < length; ++row) {
    const int32_t size = offsets[row + 1] - offsets[row];
    if (size > 0) std::memcpy(bytes->mutable_data() + offsets[row], strings.data.data()[row], size);
  }
  return {arrow::Buffer::FromVector(std::move(offsets)), std::move(bytes)};
}

// Returns how many items there are.
int64_t copy_offsets(const orc::DataBuffer<int64_t>& offsets, arrow::ArrayData& list) {
  std::vector<int32_t> narrow(list.length + 1);
  for (int64_t i = 1; i <= list.length; ++i) {
    narrow[i] = checked_offset(offsets.data()[i]);
    if (narrow[i] < narrow[i - 1]) fail(ErrorKind::Corrupt, "a list has a negative length");
  }
  const int64_t items = narrow.back();
  list.buffers.push_back(arrow::Buffer::FromVector(std::move(narrow)));
  return items;
}

ArrayDataPtr copy_column(const StoredField& stored, const orc::ColumnVectorBatch& batch,
                         int64_t length) {
  using Id = arrow::Type;
  const BufferPtr validity =
      batch.hasNulls ? pack_bits(length, [&](int64_t row) { return is_valid(batch, row); })
                     : nullptr;
  const ArrayDataPtr data = arrow::ArrayData::Make(stored.type, length, {validity});
  arrow::BufferVector& buffers = data->buffers;
  switch (stored.type->id()) {
    case Id::BOOL: {
      const int64_t* flags = dynamic_cast<const orc::LongVectorBatch&>(batch).data.data();
      buffers.push_back(
          pack_bits(length, [&](int64_t row) { return is_valid(batch, row) && flags[row] != 0; }));
      break;
    }
    case Id::INT32:
    case Id::DATE32:
      buffers.push_back(copy_numbers<int32_t, orc::LongVectorBatch>(batch, length));
      break;
    case Id::INT64:
      buffers.push_back(copy_numbers<int64_t, orc::LongVectorBatch>(batch, length));
      break;
    case Id::FLOAT:
      buffers.push_back(copy_numbers<float, orc::DoubleVectorBatch>(batch, length));
      break;
    case Id::DOUBLE:
      buffers.push_back(copy_numbers<double, orc::DoubleVectorBatch>(batch, length));
      break;
    case Id::DECIMAL128: buffers.push_back(copy_decimals(batch, length)); break;
    case Id::STRING:
    case Id::BINARY: buffers.append_range(copy_strings(batch, length)); break;
    case Id::TIMESTAMP: {
      const bool in_nanos = stored.is_wanted_in_nanos();
      if (in_nanos) data->type = arrow::timestamp(arrow::TimeUnit::NANO);
      buffers.push_back(copy_timestamps(batch, length, in_nanos));
      break;
    }
    case Id::STRUCT: data->child_data = copy_orc_fields(stored, batch, length); break;
    case Id::LIST: {
      const auto& list = dynamic_cast<const orc::ListVectorBatch&>(batch);
      data->child_data = {
          copy_column(stored.children[0], *list.elements, copy_offsets(list.offsets, *data))};
      break;
    }
    case Id::MAP: {
      const auto& map = dynamic_cast<const orc::MapVectorBatch&>(batch);
      const StoredField& entries = stored.children[0];
      const int64_t items = copy_offsets(map.offsets, *data);
      data->child_data = {
          arrow::ArrayData::Make(entries.type, items, {nullptr},
                                 {copy_column(entries.children[0], *map.keys, items),
                                  copy_column(entries.children[1], *map.elements, items)},
                                 0)};
      break;
    }
    default: fail(ErrorKind::Unsupported, "a column is an ORC union, which Iceberg lacks");
  }
  return data;
}

}  // namespace

arrow::FieldVector describe_orc_fields(const orc::Type& type, std::vector<uint64_t>& leaf_columns) {
  arrow::FieldVector fields;
  for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    fields.push_back(describe_field(type.getFieldName(i), *type.getSubtype(i), leaf_columns));
  }
  return fields;
}

arrow::ArrayDataVector copy_orc_fields(const StoredField& stored,
                                       const orc::ColumnVectorBatch& batch, int64_t length) {
  const auto& fields = dynamic_cast<const orc::StructVectorBatch&>(batch).fields;
  arrow::ArrayDataVector copies;
  for (const StoredField& child : stored.children) {
    if (child.selected) copies.push_back(copy_column(child, *fields.at(child.index), length));
  }
  return copies;
}

}  // namespace bergy
