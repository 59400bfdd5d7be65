// Parquet and Arrow.

#include <arrow/array/builder_binary.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <string>
#include <utility>

#include "cli/cell.h"
#include "cli/row_writer.h"
#include "data/arrow_status.h"

namespace bergy::cli {
namespace {

constexpr int64_t kRowGroupBytes = int64_t{128} << 20;

// Collects what Arrow's writers make. They end their file when destroyed, even after a failure, so
// only what the owner drains gets out.
class Spool final : public arrow::io::OutputStream {
 public:
  arrow::Status Write(const void* data, int64_t size) override {
    pending_.append(static_cast<const char*>(data), static_cast<size_t>(size));
    position_ += size;
    return arrow::Status::OK();
  }
  using OutputStream::Write;
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void drain_into(Destination& destination) {
    destination.write(pending_);
    pending_.clear();
  }

 private:
  std::string pending_;
  int64_t position_ = 0;
};

class ArrowWriter final : public RowWriter {
 public:
  ArrowWriter(const WriterSetup& setup, bool seekable)
      : destination_(setup.destination),
        writer_(value_or_throw(seekable ? arrow::ipc::MakeFileWriter(spool_, setup.schema)
                                        : arrow::ipc::MakeStreamWriter(spool_, setup.schema))) {}

  void write(const arrow::RecordBatch& batch) override {
    throw_if_failed(writer_->WriteRecordBatch(batch), ErrorKind::Unsupported);
    spool_->drain_into(destination_);
  }

  void finish() override {
    throw_if_failed(writer_->Close());
    spool_->drain_into(destination_);
  }

 private:
  Destination& destination_;
  std::shared_ptr<Spool> spool_ = std::make_shared<Spool>();
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

std::shared_ptr<parquet::WriterProperties> parquet_properties() {
  return parquet::WriterProperties::Builder().compression(arrow::Compression::ZSTD)->build();
}

std::shared_ptr<arrow::Schema> storable_in_parquet(const arrow::Schema& schema) {
  arrow::FieldVector fields = schema.fields();
  for (auto& field : fields) {
    const arrow::Schema alone({field});
    std::shared_ptr<parquet::SchemaDescriptor> converted;
    if (!parquet::arrow::ToParquetSchema(&alone, *parquet_properties(), &converted).ok()) {
      field = arrow::field(field->name(), arrow::utf8());
    }
  }
  return arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::Array> as_text(const arrow::Array& array) {
  arrow::StringBuilder builder;
  for (int64_t row = 0; row < array.length(); ++row) {
    std::string text;
    const bool is_null = append_cell(text, array, row) == CellKind::Null;
    throw_if_failed(is_null ? builder.AppendNull() : builder.Append(text));
  }
  return value_or_throw(builder.Finish());
}

class ParquetWriter final : public RowWriter {
 public:
  explicit ParquetWriter(const WriterSetup& setup)
      : destination_(setup.destination),
        schema_(storable_in_parquet(*setup.schema)),
        writer_(value_or_throw(parquet::arrow::FileWriter::Open(
            *schema_, arrow::default_memory_pool(), spool_, parquet_properties()))) {}

  void write(const arrow::RecordBatch& batch) override {
    arrow::ArrayVector columns = batch.columns();
    for (int index = 0; index < batch.num_columns(); ++index) {
      auto& column = columns[index];
      if (column->type_id() != schema_->field(index)->type()->id()) column = as_text(*column);
    }
    if (group_bytes_ > kRowGroupBytes) {
      throw_if_failed(writer_->NewBufferedRowGroup());
      group_bytes_ = 0;
    }
    group_bytes_ += arrow::util::ReferencedBufferSize(batch).ValueOr(0);
    const auto stored = arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
    throw_if_failed(writer_->WriteRecordBatch(*stored), ErrorKind::Unsupported);
    spool_->drain_into(destination_);
  }

  void finish() override {
    throw_if_failed(writer_->Close());
    spool_->drain_into(destination_);
  }

 private:
  Destination& destination_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<Spool> spool_ = std::make_shared<Spool>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int64_t group_bytes_ = 0;
};

}  // namespace

std::unique_ptr<RowWriter> make_parquet_writer(const WriterSetup& setup) {
  return std::make_unique<ParquetWriter>(setup);
}

std::unique_ptr<RowWriter> make_arrow_stream_writer(const WriterSetup& setup) {
  return std::make_unique<ArrowWriter>(setup, /*seekable=*/false);
}

std::unique_ptr<RowWriter> make_arrow_file_writer(const WriterSetup& setup) {
  return std::make_unique<ArrowWriter>(setup, /*seekable=*/true);
}

}  // namespace bergy::cli
