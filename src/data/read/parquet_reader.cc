#include <arrow/api.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/arrow_file.h"
#include "data/read/file_projection.h"
#include "data/read/parquet_pruning.h"
#include "io/prefetch.h"

namespace bergy {
namespace {

constexpr int64_t kStreamBufferBytes = 1 << 20;

// Lets an `Error` of the storage out again.
template <typename Work>
auto unwrapping_errors(Work work) {
  try {
    return work();
  } catch (const parquet::ParquetStatusException& error) {
    throw_if_failed(error.status(), ErrorKind::Corrupt);
    throw;
  }
}

// What the row groups of a file share.
struct ParquetFile {
  InputFile& stored;  // Owned by `input`.
  std::shared_ptr<arrow::io::RandomAccessFile> input;
  std::shared_ptr<parquet::FileMetaData> metadata;
  FileProjectionPtr projection;
  arrow::TimeUnit::type int96_unit = arrow::TimeUnit::MICRO;
  // The leaves to read, in groups that are decoded side by side.
  std::vector<std::vector<int>> column_groups;
};

struct RowGroupSize {
  int64_t rows = 0;
  int64_t compressed_bytes = 0;
  int64_t decoded_bytes = 0;  // An estimate.
  std::vector<ByteRange> chunks;
};

RowGroupSize measure(const ParquetFile& file, int row_group) {
  const auto metadata = file.metadata->RowGroup(row_group);
  RowGroupSize size{.rows = metadata->num_rows()};
  const auto plausible = [](int64_t figure) {
    return std::clamp<int64_t>(figure, 0, int64_t{1} << 40);
  };
  for (const StoredField* leaf : file.projection->leaves()) {
    const auto chunk = metadata->ColumnChunk(leaf->leaf);
    const int64_t dictionary = chunk->has_dictionary_page() ? chunk->dictionary_page_offset() : 0;
    size.chunks.emplace_back(
        std::min(chunk->data_page_offset(), dictionary > 0 ? dictionary : INT64_MAX),
        plausible(chunk->total_compressed_size()));
    size.compressed_bytes += size.chunks.back().length;
    size.decoded_bytes +=
        std::max(plausible(chunk->total_uncompressed_size()), plausible(chunk->num_values()) * 8);
  }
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

// Small row groups share their requests.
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

class RowGroupReader {
 public:
  RowGroupReader(std::shared_ptr<const ParquetFile> file, int row_group, RowGroupSize size)
      : file_(std::move(file)), row_group_(row_group), size_(std::move(size)) {}

  std::optional<StoredBatch> operator()() {
    return unwrapping_errors([&] {
      if (!reader_) open();
      return read();
    });
  }

 private:
  void open() {
    const FileRequest& request = file_->projection->request();
    if (request.may_stop_early) prefetch(*file_, size_);
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    if (must_stream(*file_, size_)) {
      properties.enable_buffered_stream();
      properties.set_buffer_size(kStreamBufferBytes);
    }
    parquet::ArrowReaderProperties arrow_properties(false);
    arrow_properties.set_batch_size(rows_per_batch(request, size_.rows, size_.decoded_bytes));
    arrow_properties.set_coerce_int96_timestamp_unit(file_->int96_unit);
    arrow_properties.set_pre_buffer(false);
    reader_ = value_or_throw(
        parquet::arrow::FileReader::Make(
            arrow::default_memory_pool(),
            parquet::ParquetFileReader::Open(file_->input, properties, file_->metadata),
            arrow_properties),
        ErrorKind::Corrupt);
    for (const std::vector<int>& leaves : file_->column_groups) {
      groups_.push_back(
          value_or_throw(reader_->GetRecordBatchReader({row_group_}, leaves), ErrorKind::Corrupt));
    }
    unsent_.resize(groups_.size());
  }

  // Arrow cuts a batch short where strings overflow an array, so the groups' lengths may differ.
  std::optional<StoredBatch> read() {
    parallel_for(file_->projection->request().table.runtime, groups_.size(), [&](size_t group) {
      if (!unsent_[group])
        unsent_[group] = value_or_throw(groups_[group]->Next(), ErrorKind::Corrupt);
    });
    if (std::ranges::contains(unsent_, nullptr)) return std::nullopt;
    const int64_t rows = std::ranges::min(unsent_, {}, &arrow::RecordBatch::num_rows)->num_rows();

    arrow::ArrayDataVector columns;
    for (Batch& batch : unsent_) {
      const bool whole = batch->num_rows() == rows;
      columns.append_range((whole ? batch : batch->Slice(0, rows))->column_data());
      batch = whole ? nullptr : batch->Slice(rows);
    }
    return StoredBatch{rows, std::move(columns)};
  }

  std::shared_ptr<const ParquetFile> file_;
  int row_group_;
  RowGroupSize size_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<std::unique_ptr<arrow::RecordBatchReader>> groups_;
  std::vector<Batch> unsent_;
};

std::unique_ptr<parquet::ParquetFileReader> read_footer(
    const std::shared_ptr<arrow::io::RandomAccessFile>& input) {
  std::unique_ptr<parquet::ParquetFileReader> reader;
  try {
    reader = unwrapping_errors([&] { return parquet::ParquetFileReader::Open(input); });
  } catch (const parquet::ParquetException& error) {
    if (std::string_view(error.what()).contains("encrypted")) refuse_encrypted();
    throw;
  }
  if (reader->metadata()->is_encryption_algorithm_set()) refuse_encrypted();
  // Only Parquet's own schema counts. Arrow would bring back the dictionaries, views and extension
  // types that its writer was handed, and has no option not to.
  if (const auto& notes = reader->metadata()->key_value_metadata()) {
    std::ignore = std::const_pointer_cast<arrow::KeyValueMetadata>(notes)->Delete("ARROW:schema");
  }
  return reader;
}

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

std::vector<Split> split_row_groups(std::unique_ptr<InputFile> input,
                                    const FileRequestPtr& request) {
  InputFile& stored_file = *input;
  const auto file = std::make_shared<ParquetFile>(stored_file, as_arrow_file(std::move(input)));
  const auto footer = read_footer(file->input);
  file->metadata = footer->metadata();
  std::shared_ptr<arrow::Schema> stored;
  throw_if_failed(parquet::arrow::FromParquetSchema(file->metadata->schema(), &stored),
                  ErrorKind::Corrupt);
  file->projection =
      std::make_shared<const FileProjection>(stored->fields(), request, request->columns);
  file->int96_unit = int96_unit(*file);
  std::optional<FileProjection> filtered;
  if (request->pruning) filtered.emplace(stored->fields(), request, request->pruning->columns);

  std::vector<Split> splits;
  std::vector<RowGroupSize> sizes;
  int64_t rows = 0;
  for (int group = 0; group < file->metadata->num_row_groups(); ++group) {
    const RowGroupSize size = measure(*file, group);
    const int64_t first_row = advance_rows(rows, size.rows);
    if (size.rows == 0) continue;
    if (filtered && !row_group_might_match(*footer, group, request->pruning->filter, *filtered))
      continue;
    const int64_t streamed_bytes = 2 * kStreamBufferBytes * std::ssize(file->projection->leaves());
    const int64_t working_bytes = must_stream(*file, size)
                                      ? std::min(streamed_bytes, size.compressed_bytes)
                                      : size.compressed_bytes;
    splits.push_back(project_split(file->projection, {first_row, size.rows, working_bytes},
                                   RowGroupReader(file, group, size)));
    sizes.push_back(size);
  }
  check_row_count(request->file, rows);
  if (!request->may_stop_early) prefetch_all(*file, sizes);

  const bool threads_to_spare =
      request->is_only_file && std::ssize(splits) < request->table.runtime.executor->concurrency();
  file->column_groups = group_columns(*file, threads_to_spare && rows > kBatchRows);
  return splits;
}

}  // namespace

std::vector<Split> split_parquet(std::unique_ptr<InputFile> input, const FileRequestPtr& request) {
  return unwrapping_errors([&] { return split_row_groups(std::move(input), request); });
}

}  // namespace bergy
