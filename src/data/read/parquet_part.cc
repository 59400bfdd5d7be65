#include "data/read/parquet_part.h"

#include <arrow/api.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include "data/read/parquet_strings.h"

namespace bergy {
namespace {

constexpr int64_t kStreamBufferBytes = 1 << 20;

RowGroupSize measure(const RowGroupSize& whole, const PageSelection& pages) {
  RowGroupSize size{.rows = pages.rows.size(),
                    .decoded_bytes = whole.decoded_bytes / whole.rows * pages.rows.size()};
  for (const auto& [leaf, bytes] : pages.bytes) {
    if (bytes.dictionary.length > 0) size.chunks.push_back(bytes.dictionary);
    size.chunks.push_back(bytes.pages);
  }
  for (const ByteRange& range : size.chunks) size.compressed_bytes += range.length;
  return size;
}

// Whether a row group's columns are too large to hold whole, with every thread holding as much.
bool must_stream(const ParquetFile& file, const RowGroupSize& size) {
  const Runtime& runtime = file.projection->request().table.runtime;
  return size.compressed_bytes > runtime.memory_bytes / 2 / runtime.executor->concurrency();
}

void prefetch(const ParquetFile& file, const RowGroupSize& size) {
  prefetch_ranges(file.stored, size.chunks,
                  must_stream(file, size) ? 2 * kStreamBufferBytes : kMaxRequestBytes);
}

// Columns that are decoded together. Their pages may hold rows before and after the wanted ones.
class ColumnStream {
 public:
  ColumnStream(BatchReader batches, RowRange held, RowRange wanted)
      : batches_(std::move(batches)), position_(held.begin), end_(held.end), wanted_(wanted) {}

  // The wanted rows that are decoded and not yet taken; null only when there are no more.
  const Batch& ready() const { return ready_; }

  void fill() {
    while (!ready_ && batches_) {
      const Batch batch = value_or_throw(batches_->Next(), ErrorKind::Corrupt);
      if (!batch) batches_ = nullptr;
      const int64_t first = position_;
      position_ += batch ? batch->num_rows() : 0;
      if (batch ? position_ > end_ : position_ < end_)
        fail(ErrorKind::Corrupt, "a column's rows are not as many as the footer says");
      const RowRange kept{std::max(first, wanted_.begin), std::min(position_, wanted_.end)};
      if (kept.size() <= 0) continue;
      ready_ =
          kept.size() == batch->num_rows() ? batch : batch->Slice(kept.begin - first, kept.size());
    }
  }

  Batch take(int64_t rows) {
    if (ready_->num_rows() == rows) return std::exchange(ready_, nullptr);
    return std::exchange(ready_, ready_->Slice(rows))->Slice(0, rows);
  }

 private:
  BatchReader batches_;
  int64_t position_;
  int64_t end_;
  RowRange wanted_;
  Batch ready_;
};

class PartReader {
 public:
  PartReader(std::shared_ptr<const ParquetFile> file, Part part)
      : file_(std::move(file)), part_(std::move(part)) {}

  std::optional<StoredBatch> operator()() {
    return unwrapping_errors([&] {
      if (!reader_) open();
      return read();
    });
  }

 private:
  std::unique_ptr<parquet::ParquetFileReader> open_file() const {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    if (part_.pages) return open_pages(file_->input, file_->metadata, properties, *part_.pages);
    if (must_stream(*file_, part_.size)) {
      properties.enable_buffered_stream();
      properties.set_buffer_size(kStreamBufferBytes);
    }
    return parquet::ParquetFileReader::Open(file_->input, properties, file_->metadata);
  }

  void open() {
    const FileRequest& request = file_->projection->request();
    const RowGroupSize& size = part_.size;
    if (request.may_stop_early) prefetch(*file_, size);
    parquet::ArrowReaderProperties properties(false);
    const int64_t batch_rows = rows_per_batch(request, size.rows, size.decoded_bytes);
    properties.set_batch_size(batch_rows);
    properties.set_coerce_int96_timestamp_unit(file_->int96_unit);
    properties.set_pre_buffer(false);
    reader_ = value_or_throw(
        parquet::arrow::FileReader::Make(arrow::default_memory_pool(), open_file(), properties),
        ErrorKind::Corrupt);

    if (const std::optional<PageSelection>& pages = part_.pages) {
      for (size_t i = 0; i < pages->columns.size(); ++i) {
        streams_.emplace_back(read_leaves(pages->columns[i]), pages->column_rows[i], pages->rows);
      }
      return;
    }
    const RowRange all{0, size.rows};
    const auto is_string = [&](int leaf) { return is_flat_string(*reader_, leaf); };
    const auto go_together = [&](int a, int b) { return !is_string(a) && !is_string(b); };
    for (const std::vector<int>& group : file_->column_groups) {
      for (const auto& leaves : group | std::views::chunk_by(go_together)) {
        streams_.emplace_back(is_string(leaves[0]) ? read_flat_strings(*reader_, part_.row_group,
                                                                       leaves[0], batch_rows)
                                                   : read_leaves({leaves.begin(), leaves.end()}),
                              all, all);
      }
    }
  }

  BatchReader read_leaves(const std::vector<int>& leaves) const {
    return value_or_throw(reader_->GetRecordBatchReader({part_.row_group}, leaves),
                          ErrorKind::Corrupt);
  }

  // Pages differ in their rows, and Arrow cuts a batch short where strings overflow an array, so
  // the streams' lengths may differ.
  std::optional<StoredBatch> read() {
    if (part_.pages || file_->column_groups.size() > 1) {
      parallel_for(file_->projection->request().table.runtime, streams_.size(),
                   [&](size_t i) { streams_[i].fill(); });
    } else {
      for (ColumnStream& stream : streams_) stream.fill();
    }
    int64_t rows = INT64_MAX;
    for (const ColumnStream& stream : streams_) {
      if (!stream.ready()) return std::nullopt;
      rows = std::min(rows, stream.ready()->num_rows());
    }
    arrow::ArrayDataVector columns;
    for (ColumnStream& stream : streams_) columns.append_range(stream.take(rows)->column_data());
    return StoredBatch{rows, std::move(columns)};
  }

  std::shared_ptr<const ParquetFile> file_;
  Part part_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<ColumnStream> streams_;
};

// INT96 is decoded straight to the table's unit, since nanoseconds overflow after the year 2262.
arrow::TimeUnit::type int96_unit(const ParquetFile& file) {
  bool nanos = false;
  bool micros = false;
  for (const StoredField* leaf : file.projection->leaves()) {
    if (leaf->wanted == nullptr ||
        file.metadata->schema()->Column(leaf->leaf)->physical_type() != parquet::Type::INT96)
      continue;
    (leaf->is_wanted_in_nanos() ? nanos : micros) = true;
  }
  if (nanos && micros) {
    throw Error(ErrorKind::Unsupported, "INT96 columns cannot be read in two units at once",
                {.hint = "Select the nanosecond and the microsecond columns in separate scans."});
  }
  return nanos ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
}

}  // namespace

ParquetFile with_projection(ParquetFile file, FileProjectionPtr projection) {
  file.projection = std::move(projection);
  file.int96_unit = int96_unit(file);
  file.column_groups = group_columns(file, false);
  return file;
}

std::vector<std::vector<int>> group_columns(const ParquetFile& file, bool one_each) {
  std::vector<std::vector<int>> groups;
  const parquet::schema::Node* previous = nullptr;
  for (const StoredField* leaf : file.projection->leaves()) {
    const parquet::schema::Node* column = file.metadata->schema()->GetColumnRoot(leaf->leaf);
    if (groups.empty() || (one_each && column != previous)) groups.emplace_back();
    groups.back().push_back(leaf->leaf);
    previous = column;
  }
  return groups;
}

Part whole_part(const ParquetFile& file, int row_group) {
  const auto metadata = file.metadata->RowGroup(row_group);
  RowGroupSize size{.rows = metadata->num_rows()};
  const auto plausible = [](int64_t figure) {
    return std::clamp<int64_t>(figure, 0, int64_t{1} << 40);
  };
  for (const StoredField* leaf : file.projection->leaves()) {
    const auto chunk = metadata->ColumnChunk(leaf->leaf);
    size.chunks.emplace_back(chunk_offset(*chunk), plausible(chunk->total_compressed_size()));
    size.compressed_bytes += size.chunks.back().length;
    size.decoded_bytes +=
        std::max(plausible(chunk->total_uncompressed_size()), plausible(chunk->num_values()) * 8);
  }
  return {row_group, std::move(size)};
}

std::optional<std::vector<Part>> parts_of(const ParquetFile& file, const Part& whole,
                                          PageIndex& index, std::span<const RowRange> ranges) {
  std::vector<Part> parts;
  for (const RowRange& range : ranges) {
    std::optional<PageSelection> pages = select_pages(index, group_columns(file, true), range);
    if (!pages) return std::nullopt;
    parts.emplace_back(whole.row_group, measure(whole.size, *pages), pages);
    if (must_stream(file, parts.back().size)) return std::nullopt;
  }
  return parts;
}

void prefetch_all(const ParquetFile& file, std::span<const RowGroupSize> sizes) {
  RowGroupSize run;
  for (const RowGroupSize& size : sizes) {
    if (run.compressed_bytes + size.compressed_bytes > kMaxRequestBytes)
      prefetch(file, std::exchange(run, {}));
    run.compressed_bytes += size.compressed_bytes;
    run.chunks.append_range(size.chunks);
  }
  prefetch(file, run);
}

Split make_split(const std::shared_ptr<const ParquetFile>& file, int64_t first_row, Part part) {
  const int64_t streamed_bytes = 2 * kStreamBufferBytes * std::ssize(file->projection->leaves());
  const int64_t bytes = part.size.compressed_bytes;
  Split split{
      .first_row = first_row + (part.pages ? part.pages->rows.begin : 0),
      .rows = part.size.rows,
      .working_bytes = must_stream(*file, part.size) ? std::min(streamed_bytes, bytes) : bytes};
  return project_split(file->projection, std::move(split), PartReader(file, std::move(part)));
}

}  // namespace bergy
