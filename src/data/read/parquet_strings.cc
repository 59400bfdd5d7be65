#include "data/read/parquet_strings.h"

#include <arrow/api.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "data/read/parquet_part.h"

namespace bergy {
namespace {

constexpr int64_t kBlockRows = 1024;
constexpr int64_t kMostArrayBytes = INT32_MAX - 1;

const std::shared_ptr<arrow::Field>& field_of(const parquet::arrow::FileReader& file, int leaf) {
  const parquet::arrow::SchemaField* column = nullptr;
  throw_if_failed(file.manifest().GetColumnField(leaf, &column), ErrorKind::Corrupt);
  return column->field;
}

// An array of at most `most_rows` strings.
class Strings {
 public:
  explicit Strings(int64_t most_rows)
      : most_rows_(most_rows),
        offsets_(value_or_throw(arrow::AllocateBuffer((most_rows + 1) * 4))),
        bytes_(value_or_throw(arrow::AllocateResizableBuffer(0))) {
    offsets_->mutable_data_as<int32_t>()[0] = 0;
  }

  int64_t rows() const { return rows_; }
  int64_t bytes() const { return offsets_->data_as<int32_t>()[rows_]; }

  // Takes as many as there is room for, and says how many. A level of 0 marks a null.
  size_t append(std::span<const parquet::ByteArray> values, std::span<const int16_t> levels) {
    values = values.first(std::min<size_t>(values.size(), most_rows_ - rows_));
    int64_t end = bytes();
    for (const parquet::ByteArray& value : values) end += value.len;
    for (; end > kMostArrayBytes; values = values.first(values.size() - 1))
      end -= values.back().len;
    if (end > bytes_->size()) grow(end, rows_ + std::ssize(values));

    uint8_t* const data = bytes_->mutable_data();
    int32_t* offset = offsets_->mutable_data_as<int32_t>() + rows_;
    int32_t at = *offset;
    for (const parquet::ByteArray& value : values) {
      if (value.len > 0) std::memcpy(data + at, value.ptr, value.len);
      *++offset = at += static_cast<int32_t>(value.len);
    }
    for (size_t i = 0; i < std::min(levels.size(), values.size()); ++i) {
      if (levels[i] == 0) set_null(rows_ + static_cast<int64_t>(i));
    }
    rows_ += std::ssize(values);
    return values.size();
  }

  std::shared_ptr<arrow::ArrayData> finish(std::shared_ptr<arrow::DataType> type) && {
    const bool is_wasteful = bytes() < bytes_->size() - (bytes_->size() / 4);
    throw_if_failed(bytes_->Resize(bytes(), is_wasteful));
    bytes_->ZeroPadding();
    return arrow::ArrayData::Make(std::move(type), rows_, {validity_, offsets_, bytes_}, nulls_);
  }

 private:
  // To what all rows would take if they were like these, within reason.
  void grow(int64_t needed, int64_t rows) {
    constexpr int64_t kMostGuessed = 16 << 20;
    const int64_t guess = std::min(needed * most_rows_ / rows, std::max(2 * needed, kMostGuessed));
    throw_if_failed(bytes_->Resize(std::min(guess + (guess / 16), kMostArrayBytes)));
  }

  void set_null(int64_t row) {
    if (!validity_) {
      validity_ = value_or_throw(arrow::AllocateBitmap(most_rows_));
      std::memset(validity_->mutable_data(), 0xff, validity_->size());
    }
    arrow::bit_util::ClearBit(validity_->mutable_data(), row);
    ++nulls_;
  }

  int64_t most_rows_;
  std::shared_ptr<arrow::Buffer> offsets_;
  std::shared_ptr<arrow::ResizableBuffer> bytes_;
  std::shared_ptr<arrow::Buffer> validity_;
  int64_t rows_ = 0;
  int64_t nulls_ = 0;
};

class StringReader {
 public:
  StringReader(std::shared_ptr<parquet::RowGroupReader> group, int leaf,
               std::shared_ptr<arrow::Schema> schema, int64_t batch_rows)
      : group_(std::move(group)),
        column_(std::static_pointer_cast<parquet::ByteArrayReader>(group_->Column(leaf))),
        schema_(std::move(schema)),
        batch_rows_(batch_rows),
        rows_left_(group_->metadata()->num_rows()) {}

  Batch operator()() {
    try {
      return unwrapping_errors([&] { return read(); });
    } catch (const parquet::ParquetException& error) {
      throw Error(ErrorKind::Corrupt, error.what());
    }
  }

 private:
  Batch read() {
    if (rows_left_ <= 0) return nullptr;
    const int64_t wanted = std::min(batch_rows_, rows_left_);
    Strings strings(wanted);
    while (strings.rows() < wanted && (taken_ < values_.size() || decode_block())) {
      const size_t count = strings.append(std::span(values_).subspan(taken_),
                                          std::span(levels_).subspan(levels_.empty() ? 0 : taken_));
      if (count == 0) break;
      taken_ += count;
    }
    const int64_t rows = strings.rows();
    if (rows == 0) return nullptr;
    rows_left_ -= rows;
    return arrow::RecordBatch::Make(schema_, rows,
                                    {std::move(strings).finish(schema_->field(0)->type())});
  }

  // The values point into the page, and last until the next call.
  bool decode_block() {
    values_.resize(kBlockRows);
    levels_.resize(kBlockRows);
    int64_t present = 0;
    const int64_t rows =
        column_->ReadBatch(kBlockRows, levels_.data(), nullptr, values_.data(), &present);
    values_.resize(rows);
    levels_.resize(column_->descr()->max_definition_level() > 0 ? rows : 0);
    taken_ = 0;
    if (rows - std::ranges::count(levels_, 0) != present) {
      fail(ErrorKind::Corrupt, "a page has fewer values than its levels say");
    }
    if (present == rows) levels_.clear();
    for (size_t row = levels_.size(); row-- > 0;) {
      values_[row] = levels_[row] == 0 ? parquet::ByteArray() : values_[--present];
    }
    return rows > 0;
  }

  std::shared_ptr<parquet::RowGroupReader> group_;
  std::shared_ptr<parquet::ByteArrayReader> column_;
  std::shared_ptr<arrow::Schema> schema_;
  int64_t batch_rows_;
  int64_t rows_left_;
  // One for each row of the block. The levels are empty if none is null.
  std::vector<parquet::ByteArray> values_;
  std::vector<int16_t> levels_;
  size_t taken_ = 0;
};

}  // namespace

bool is_flat_string(const parquet::arrow::FileReader& file, int leaf) {
  const parquet::SchemaDescriptor& schema = *file.manifest().descr;
  const parquet::ColumnDescriptor& column = *schema.Column(leaf);
  if (column.physical_type() != parquet::Type::BYTE_ARRAY || column.max_repetition_level() > 0 ||
      !schema.GetColumnRoot(leaf)->is_primitive()) {
    return false;
  }
  const arrow::Type::type type = field_of(file, leaf)->type()->id();
  return type == arrow::Type::STRING || type == arrow::Type::BINARY;
}

BatchReader read_flat_strings(parquet::arrow::FileReader& file, int row_group, int leaf,
                              int64_t batch_rows) {
  const auto schema = arrow::schema({field_of(file, leaf)});
  return make_reader(
      schema, StringReader(file.parquet_reader()->RowGroup(row_group), leaf, schema, batch_rows));
}

}  // namespace bergy
