#include "data/write/rolling_writer.h"

#include "data/write/batches.h"
#include "data/write/file_encoder.h"
#include "io/file_closer.h"
#include "io/location.h"

namespace bergy {
namespace {

std::unique_ptr<FileEncoder> make_encoder(FileFormat format, const EncoderContext& context,
                                          const Batch& sample, int64_t memory_bytes) {
  switch (format) {
    case FileFormat::Parquet: return make_parquet_encoder(context, sample);
    case FileFormat::Orc: return make_orc_encoder(context, memory_bytes);
    case FileFormat::Avro: return make_avro_encoder(context);
    case FileFormat::Puffin: break;
  }
  fail(ErrorKind::Internal, "rows cannot be written as {}", to_string(format));
}

}  // namespace

struct RollingWriter::OpenFile {
  OpenFile(FileFactory& files, const Partition& partition, const Batch& sample,
           int64_t memory_bytes)
      : path(files.new_location(partition)),
        out(files.table().io->create(path)),
        encoder(make_encoder(files.format(),
                             {.schema = files.layout().schema,
                              .properties = files.properties(),
                              .file_metadata = files.file_metadata(),
                              .runtime = files.table().runtime,
                              .out = *out},
                             sample, memory_bytes)),
        metrics(files.layout().schema, files.layout().metrics_modes) {}

  DataFile close(const FileFactory& files, const Partition& partition,
                 FileCloser* closer = nullptr) {
    EncodedFile encoded = encoder->finish();
    const int64_t size_bytes = out->position();
    if (closer != nullptr && !local_path(path)) {
      encoder.reset();
      closer->add(std::move(out));
    } else {
      out->close();
    }
    const FileLayout& layout = files.layout();
    return {.content = layout.content,
            .path = path,
            .format = files.format(),
            .spec_id = layout.spec_id,
            .partition = partition,
            .record_count = rows,
            .size_bytes = size_bytes,
            .metrics = metrics.finish(encoded.column_sizes),
            .split_offsets = std::move(encoded.split_offsets),
            .equality_ids = layout.equality_ids,
            .sort_order_id = layout.sort_order_id};
  }

  std::string path;
  std::unique_ptr<OutputFile> out;
  std::unique_ptr<FileEncoder> encoder;
  MetricsCollector metrics;
  int64_t rows = 0;
};

RollingWriter::RollingWriter(FileFactory& files, Partition partition)
    : files_(files), partition_(std::move(partition)) {}

RollingWriter::~RollingWriter() = default;

void RollingWriter::write(const Batch& batch, int64_t memory_bytes) {
  if (batch->num_rows() == 0) return;
  const Runtime& runtime = files_.table().runtime;
  const int64_t target = files_.target_size_bytes();
  const int64_t row_bytes = byte_size(*batch) / batch->num_rows();
  for (int64_t row = 0; row < batch->num_rows();) {
    runtime.cancellation->check();
    if (!file_) file_ = std::make_unique<OpenFile>(files_, partition_, batch, memory_bytes);
    // Rows seldom grow when encoded, so as many as fit unencoded do not overshoot the target.
    const int64_t room = std::max(target - file_->encoder->size(), target / 32);
    const Batch rows = batch->Slice(row, std::max<int64_t>(1, room / row_bytes));
    file_->encoder->write(rows, memory_bytes);
    file_->metrics.add(runtime, *rows);
    file_->rows += rows->num_rows();
    row += rows->num_rows();
    close_if_full();
  }
}

void RollingWriter::close_if_full() {
  const int64_t target = files_.target_size_bytes();
  if (file_->encoder->size() < target) return;
  // The estimate counts rows that are not compressed yet.
  file_->encoder->flush();
  if (file_->encoder->size() < target - target / 10) return;
  closed_.push_back(std::exchange(file_, nullptr)->close(files_, partition_));
}

void RollingWriter::release_memory() {
  if (file_) file_->encoder->flush();
}

std::vector<DataFile> RollingWriter::finish(FileCloser* closer) {
  if (file_) closed_.push_back(std::exchange(file_, nullptr)->close(files_, partition_, closer));
  return std::move(closed_);
}

}  // namespace bergy
