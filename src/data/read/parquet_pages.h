#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <parquet/file_reader.h>
#include <parquet/page_index.h>

#include "io/prefetch.h"

// Reading some rows of a row group by its offset index, which Arrow's reader cannot do by itself.
namespace bergy {

// Counted from the start of a row group.
struct RowRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// Where a column chunk starts, with its dictionary if it has one.
int64_t chunk_offset(const parquet::ColumnChunkMetaData& chunk);

// The data pages of one column chunk. Both lists end with an entry for the end of the chunk.
struct ChunkPages {
  std::vector<int64_t> first_rows;
  std::vector<int64_t> offsets;
  ByteRange dictionary;

  size_t page_of(int64_t row) const;
};

// The page index of one row group, read as it is asked for.
class PageIndex {
 public:
  PageIndex(parquet::ParquetFileReader& reader, int row_group)
      : reader_(reader), row_group_(row_group), metadata_(reader.metadata()->RowGroup(row_group)) {}

  // Both are null where the index is absent or does not fit the chunk.
  const ChunkPages* pages(int leaf);
  std::shared_ptr<parquet::ColumnIndex> statistics(int leaf);

 private:
  parquet::RowGroupPageIndexReader* index();

  parquet::ParquetFileReader& reader_;
  int row_group_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
  std::shared_ptr<parquet::RowGroupPageIndexReader> index_;
  std::map<int, std::optional<ChunkPages>> pages_;
};

struct LeafBytes {
  ByteRange dictionary;  // May be empty.
  ByteRange pages;
};

// The pages that hold some rows.
struct PageSelection {
  RowRange rows;
  // The leaves of each column, and the rows that their pages hold, `rows` among them.
  std::vector<std::vector<int>> columns;
  std::vector<RowRange> column_rows;
  std::map<int, LeafBytes> bytes;
};

// Nothing if a leaf has no index.
std::optional<PageSelection> select_pages(PageIndex& index, std::vector<std::vector<int>> columns,
                                          RowRange rows);

// A reader in which the row group has no pages but the selected ones, which must outlive it.
std::unique_ptr<parquet::ParquetFileReader> open_pages(
    std::shared_ptr<arrow::io::RandomAccessFile> input,
    std::shared_ptr<parquet::FileMetaData> metadata, const parquet::ReaderProperties& properties,
    const PageSelection& selection);

}  // namespace bergy
