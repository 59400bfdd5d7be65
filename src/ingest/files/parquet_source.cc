#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "data/arrow_file.h"
#include "data/arrow_types.h"
#include "ingest/source.h"

namespace bergy::ingest {
namespace {

constexpr int64_t kColumnBufferBytes = 256 << 10;
constexpr int64_t kMostBatchRows = 32 << 10;

// From the size of the pages, which is a fraction of that of their values.
int64_t batch_rows_for(const parquet::FileMetaData& file, int64_t piece_bytes) {
  int64_t row_bytes = 8 * int64_t{std::max(1, file.num_columns())};
  for (int i = 0; i < file.num_row_groups(); ++i) {
    const auto group = file.RowGroup(i);
    row_bytes =
        std::max(row_bytes, 2 * group->total_byte_size() / std::max<int64_t>(1, group->num_rows()));
  }
  return std::clamp<int64_t>(2 * piece_bytes / row_bytes, 1, kMostBatchRows);
}

std::shared_ptr<parquet::arrow::FileReader> open_file(const Input& input, int64_t piece_bytes,
                                                      const Runtime& runtime) {
  parquet::ReaderProperties storage;
  storage.enable_buffered_stream();
  storage.set_buffer_size(kColumnBufferBytes);
  storage.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  throw_if_failed(builder.Open(as_arrow_file(input.open()), storage), ErrorKind::Corrupt);

  parquet::ArrowReaderProperties arrays(runtime.executor->concurrency() > 2);
  arrays.set_pre_buffer(false);
  arrays.set_arrow_extensions_enabled(true);
  arrays.set_batch_size(batch_rows_for(*builder.raw_reader()->metadata(), piece_bytes));
  // In nanoseconds, the years 1 and 9999 would wrap around.
  arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  return value_or_throw(builder.properties(arrays)->Build(), ErrorKind::Corrupt);
}

}  // namespace

Source open_parquet(const Input& input, const SourceOptions& options) {
  initialise_arrow();
  const auto open = [input, piece_bytes = static_cast<int64_t>(options.piece_bytes()),
                     &runtime = options.runtime] { return open_file(input, piece_bytes, runtime); };
  const auto file = open();
  const auto metadata = file->parquet_reader()->metadata();
  const int64_t rows = metadata->num_rows();

  Source source{.input = input, .description = "Parquet"};
  throw_if_failed(file->GetSchema(&source.typed), ErrorKind::Corrupt);
  for (int i = 0; i < metadata->num_columns(); ++i) {
    const parquet::ColumnDescriptor& column = *metadata->schema()->Column(i);
    if (column.physical_type() != parquet::Type::INT96) continue;
    source.notes.push_back(format_text("Column {} is INT96, which is read to the microsecond.",
                                       shown(column.path()->ToDotString())));
  }
  source.cut = [open, rows, size = input.size] {
    auto reader = open();
    auto batches = value_or_throw(reader->GetRecordBatchReader(), ErrorKind::Corrupt);
    return cut_batches(
        [parts = std::pair(std::move(reader), std::move(batches))] {
          return value_or_throw(parts.second->Next(), ErrorKind::Corrupt);
        },
        size, rows);
  };
  return source;
}

}  // namespace bergy::ingest
