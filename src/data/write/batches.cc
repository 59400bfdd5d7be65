#include "data/write/batches.h"

#include <arrow/compute/api_vector.h>
#include <arrow/util/byte_size.h>

namespace bergy {
namespace {

// What Arrow's objects for one array take beside its values.
constexpr int64_t kArrayOverheadBytes = 256;

int64_t byte_size(const arrow::ArrayData& data, int64_t offset, int64_t length) {
  if (length == 0) return 0;
  const arrow::DataType* type = data.type.get();
  if (type->id() == arrow::Type::EXTENSION) {
    type = static_cast<const arrow::ExtensionType*>(type)->storage_type().get();
  }
  const auto id = type->id();
  if (id == arrow::Type::STRUCT) {
    int64_t bytes = 0;
    for (const auto& child : data.child_data) {
      bytes += byte_size(*child, data.offset + offset, length);
    }
    return bytes;
  }
  if (arrow::is_binary_like(id) || id == arrow::Type::LIST || id == arrow::Type::MAP) {
    const int32_t* offsets = data.GetValues<int32_t>(1) + offset;
    const int64_t count = offsets[length] - offsets[0];
    return 4 * length +
           (data.child_data.empty() ? count : byte_size(*data.child_data[0], offsets[0], count));
  }
  if (id == arrow::Type::NA) return 0;
  if (id != arrow::Type::DICTIONARY && type->bit_width() > 0) {
    return (length * type->bit_width() + 7) / 8;
  }
  // Types that only users' batches have. A dictionary counts as what it will be decoded to.
  if (id == arrow::Type::DICTIONARY) {
    const int64_t entries = std::max<int64_t>(1, data.dictionary->length);
    return length * (1 + byte_size(*data.dictionary, 0, data.dictionary->length) / entries);
  }
  return arrow::util::ReferencedBufferSize(*data.Slice(offset, length))
      .ValueOr(arrow::util::TotalBufferSize(data));
}

// Arrow's kernel grows its output as it goes, and calls memcpy for each value, however short.
ArrayPtr take_bytes(const arrow::ArrayData& values, std::span<const uint32_t> rows) {
  constexpr int32_t kStride = 16;
  const int32_t* starts = values.GetValues<int32_t>(1);
  int64_t total = 0;
  for (const uint32_t row : rows) total += starts[row + 1] - starts[row];
  if (total > INT32_MAX - kStride) return nullptr;

  const std::shared_ptr offsets = value_or_throw(arrow::AllocateBuffer(4 * (std::ssize(rows) + 1)));
  const std::shared_ptr bytes = value_or_throw(arrow::AllocateBuffer(total + kStride));
  const uint8_t* from = values.GetValues<uint8_t>(2, 0);
  const int32_t last_whole_stride = starts[values.length] - kStride;
  auto* offset = offsets->mutable_data_as<int32_t>();
  uint8_t* const to = bytes->mutable_data();
  int32_t end = 0;
  for (const uint32_t row : rows) {
    const int32_t length = starts[row + 1] - starts[row];
    if (length <= kStride && starts[row] <= last_whole_stride) {
      std::memcpy(to + end, from + starts[row], kStride);
    } else if (length > 0) {
      std::memcpy(to + end, from + starts[row], length);
    }
    *offset++ = std::exchange(end, end + length);
  }
  *offset = end;
  return arrow::MakeArray(arrow::ArrayData::Make(
      values.type, std::ssize(rows), {nullptr, offsets, arrow::SliceBuffer(bytes, 0, total)}, 0));
}

ArrayPtr take(const arrow::Array& values, std::span<const uint32_t> rows) {
  if (arrow::is_binary_like(values.type_id()) && values.null_count() == 0 && !rows.empty()) {
    if (ArrayPtr taken = take_bytes(*values.data(), rows)) return taken;
  }
  const arrow::UInt32Array indices(std::ssize(rows), arrow::Buffer::Wrap(rows.data(), rows.size()));
  return value_or_throw(
      arrow::compute::Take(values, indices, arrow::compute::TakeOptions::NoBoundsCheck()));
}

}  // namespace

ArrayPtr storage_of(const ArrayPtr& array) {
  if (array->type_id() != arrow::Type::EXTENSION) return array;
  return static_cast<const arrow::ExtensionArray&>(*array).storage();
}

ArrayPtr child_of(const arrow::StructArray& parent, int index) {
  const ArrayPtr& child = parent.field(index);
  if (parent.null_count() == 0 || child->type_id() == arrow::Type::NA) return child;
  if (child->type_id() != arrow::Type::RUN_END_ENCODED) {
    return value_or_throw(parent.GetFlattenedField(index));
  }
  // Runs have no validity of their own to put the parent's in.
  const auto decoded = parent.data()->Copy();
  const auto values = value_or_throw(arrow::compute::RunEndDecode(decoded->child_data[index]));
  decoded->type = arrow::struct_({arrow::field("", values.type())});
  decoded->child_data = {values.array()};
  return child_of(arrow::StructArray(decoded), 0);
}

int64_t byte_size(const arrow::RecordBatch& batch) {
  int64_t bytes = 0;
  for (const auto& column : batch.column_data()) bytes += byte_size(*column, 0, column->length);
  return std::max<int64_t>(bytes, batch.num_rows());
}

Batch concatenate(const std::vector<Batch>& batches) {
  if (batches.size() == 1) return batches.front();
  return value_or_throw(arrow::ConcatenateRecordBatches(batches));
}

Batch take_rows(const Runtime& runtime, const Batch& batch, std::span<const uint32_t> rows) {
  arrow::ArrayVector columns = batch->columns();
  for_each_column(runtime, std::ssize(rows), columns.size(),
                  [&](size_t i) { columns[i] = take(*columns[i], rows); });
  return arrow::RecordBatch::Make(batch->schema(), std::ssize(rows), std::move(columns));
}

Batch take_rows(const Runtime& runtime, std::vector<Batch> batches,
                std::span<const uint32_t> rows) {
  const auto schema = batches.front()->schema();
  std::vector<arrow::ArrayVector> pieces(schema->num_fields());
  for (const Batch& batch : std::exchange(batches, {})) {
    for (int i = 0; i < batch->num_columns(); ++i) pieces[i].push_back(batch->column(i));
  }
  arrow::ArrayVector columns(pieces.size());
  for_each_column(runtime, std::ssize(rows), columns.size(), [&](size_t i) {
    const ArrayPtr whole = value_or_throw(arrow::Concatenate(std::exchange(pieces[i], {})));
    columns[i] = take(*whole, rows);
  });
  return arrow::RecordBatch::Make(schema, std::ssize(rows), std::move(columns));
}

void return_free_memory() { arrow::default_memory_pool()->ReleaseUnused(); }

void for_each_slice(const Batch& batch, int64_t bytes,
                    const std::function<void(const Batch&)>& visit) {
  const int64_t rows = batch->num_rows();
  const int64_t slices = std::min(rows, byte_size(*batch) / bytes);
  if (slices <= 1) return visit(batch);
  const int64_t step = (rows + slices - 1) / slices;
  for (int64_t row = 0; row < rows; row += step) visit(batch->Slice(row, step));
}

void for_each_column(const Runtime& runtime, int64_t rows, size_t count,
                     const std::function<void(size_t)>& work) {
  constexpr int64_t kValuesWorthSharing = 16384;
  if (rows * static_cast<int64_t>(count) >= kValuesWorthSharing) {
    return parallel_for(runtime, count, work);
  }
  for (size_t i = 0; i < count; ++i) work(i);
}

int64_t chunk_bytes_within(int64_t memory_bytes) {
  return std::clamp<int64_t>(memory_bytes / 64, 16 << 10, 8 << 20);
}

void Chunker::add(const Batch& batch) {
  if (batch->num_rows() == 0) return;
  for_each_slice(batch, chunk_bytes_, [&](const Batch& rows) {
    const int64_t bytes = byte_size(*rows) + kArrayOverheadBytes * rows->num_columns();
    if (bytes_ + bytes > chunk_bytes_) flush();
    batches_.push_back(rows);
    bytes_ += bytes;
    if (bytes_ >= chunk_bytes_) flush();
  });
}

void Chunker::flush() {
  if (batches_.empty()) return;
  const Batch chunk = concatenate(batches_);
  batches_.clear();
  bytes_ = 0;
  consume_(chunk);
}

}  // namespace bergy
