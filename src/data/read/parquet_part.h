#pragma once

#include <span>

#include <arrow/type_fwd.h>
#include <parquet/exception.h>

#include "data/read/file_projection.h"
#include "data/read/parquet_pages.h"

// Decoding a row group of a Parquet file, or some of its pages.
namespace bergy {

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

// What one split reads: a row group, or some of its pages.
struct Part {
  int row_group = 0;
  RowGroupSize size;
  std::optional<PageSelection> pages;
};

// `file` with other columns to read.
ParquetFile with_projection(ParquetFile file, FileProjectionPtr projection);
// The projection's leaves: all in one group, or those of each column in their own.
std::vector<std::vector<int>> group_columns(const ParquetFile& file, bool one_each);

Part whole_part(const ParquetFile& file, int row_group);
// A part for each range of `whole`. Nothing if a column has no page index, or a part is too large.
std::optional<std::vector<Part>> parts_of(const ParquetFile& file, const Part& whole,
                                          PageIndex& index, std::span<const RowRange> ranges);

// Small row groups share their requests.
void prefetch_all(const ParquetFile& file, std::span<const RowGroupSize> sizes);

// `first_row` is that of the row group.
Split make_split(const std::shared_ptr<const ParquetFile>& file, int64_t first_row, Part part);

}  // namespace bergy
