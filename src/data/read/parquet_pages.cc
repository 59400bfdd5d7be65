#include "data/read/parquet_pages.h"

#include <algorithm>
#include <functional>

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>
#include <parquet/page_index.h>

#include "data/arrow_status.h"

namespace bergy {
namespace {

// An index only saves work, so a malformed one is as good as none. Storage's errors get through.
template <typename Read>
auto unless_malformed(Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const parquet::ParquetStatusException&) {
    throw;
  } catch (const parquet::ParquetException&) {
    return nullptr;
  }
}

bool rises(const std::vector<int64_t>& numbers) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
}

// The pages must follow one another up to the end of the chunk, and hold all of its rows.
std::optional<ChunkPages> check_pages(const parquet::OffsetIndex& index,
                                      const parquet::ColumnChunkMetaData& chunk, int64_t rows) {
  const std::vector<parquet::PageLocation>& locations = index.page_locations();
  const int64_t start = chunk_offset(chunk);
  constexpr int64_t kLargestOffset = int64_t{1} << 50;
  if (locations.empty() || start < 0 || locations[0].offset < start ||
      locations[0].offset > kLargestOffset) {
    return std::nullopt;
  }
  ChunkPages pages{.offsets = {locations[0].offset},
                   .dictionary = {start, locations[0].offset - start}};
  for (const parquet::PageLocation& page : locations) {
    if (page.offset != pages.offsets.back()) return std::nullopt;
    pages.first_rows.push_back(page.first_row_index);
    pages.offsets.push_back(page.offset + page.compressed_page_size);
  }
  pages.first_rows.push_back(rows);
  const bool fits = pages.first_rows[0] == 0 && rises(pages.first_rows) && rises(pages.offsets) &&
                    pages.offsets.back() - start == chunk.total_compressed_size();
  return fits ? std::optional(std::move(pages)) : std::nullopt;
}

// The fewest rows, `rows` among them, that start and end with a page in every one of `leaves`.
RowRange widen_to_pages(RowRange rows, const std::vector<const ChunkPages*>& leaves) {
  for (int64_t before = 0; before != rows.size();) {
    before = rows.size();
    for (const ChunkPages* pages : leaves) {
      rows = {pages->first_rows[pages->page_of(rows.begin)],
              pages->first_rows[pages->page_of(rows.end - 1) + 1]};
    }
  }
  return rows;
}

struct SelectedFile {
  std::shared_ptr<arrow::io::RandomAccessFile> input;
  std::shared_ptr<parquet::FileMetaData> metadata;
  parquet::ReaderProperties properties;
  const PageSelection* selection;
};

using PageReaderPtr = std::unique_ptr<parquet::PageReader>;

// A writer that gave up on a dictionary leaves it in the chunk, at many times the size of a page.
// So it is read only when a page needs it.
class PagesWithLateDictionary final : public parquet::PageReader {
 public:
  PagesWithLateDictionary(PageReaderPtr data, std::function<PageReaderPtr()> open_dictionary)
      : data_(std::move(data)), open_dictionary_(std::move(open_dictionary)) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    if (waiting_) return std::exchange(waiting_, nullptr);
    std::shared_ptr<parquet::Page> page = data_->NextPage();
    if (dictionary_ || !page || !needs_dictionary(*page)) return page;
    dictionary_ = open_dictionary_();
    waiting_ = std::move(page);
    std::shared_ptr<parquet::Page> dictionary = dictionary_->NextPage();
    if (!dictionary || dictionary->type() != parquet::PageType::DICTIONARY_PAGE)
      throw parquet::ParquetException("a column's dictionary is missing");
    return dictionary;
  }
  void set_max_page_header_size(uint32_t size) override { data_->set_max_page_header_size(size); }

 private:
  static bool needs_dictionary(const parquet::Page& page) {
    if (page.type() == parquet::PageType::DICTIONARY_PAGE) return false;
    const auto encoding = static_cast<const parquet::DataPage&>(page).encoding();
    return encoding == parquet::Encoding::PLAIN_DICTIONARY ||
           encoding == parquet::Encoding::RLE_DICTIONARY;
  }

  PageReaderPtr data_;
  std::function<PageReaderPtr()> open_dictionary_;
  PageReaderPtr dictionary_;
  std::shared_ptr<parquet::Page> waiting_;
};

PageReaderPtr read_pages(const SelectedFile& file, int row_group, int leaf, ByteRange range) {
  const auto bytes =
      value_or_throw(file.input->ReadAt(range.offset, range.length, false), ErrorKind::Corrupt);
  const auto metadata = file.metadata->RowGroup(row_group);
  const auto chunk = metadata->ColumnChunk(leaf);
  // Old versions of Arrow compressed pages that they marked as not compressed.
  const bool always_compressed = file.metadata->writer_version().VersionLt(
      parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
  return parquet::PageReader::Open(std::make_shared<arrow::io::BufferReader>(bytes),
                                   chunk->num_values(), chunk->compression(), file.properties,
                                   *file.metadata->schema()->Column(leaf), always_compressed);
}

class SelectedRowGroup final : public parquet::RowGroupReader::Contents {
 public:
  SelectedRowGroup(SelectedFile file, int row_group)
      : file_(std::move(file)),
        row_group_(row_group),
        metadata_(file_.metadata->RowGroup(row_group)) {}

  PageReaderPtr GetColumnPageReader(int leaf) override {
    const LeafBytes& bytes = file_.selection->bytes.at(leaf);
    return std::make_unique<PagesWithLateDictionary>(
        read_pages(file_, row_group_, leaf, bytes.pages),
        std::bind_front(read_pages, file_, row_group_, leaf, bytes.dictionary));
  }
  const parquet::RowGroupMetaData* metadata() const override { return metadata_.get(); }
  const parquet::ReaderProperties* properties() const override { return &file_.properties; }

 private:
  SelectedFile file_;
  int row_group_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
};

class SelectedContents final : public parquet::ParquetFileReader::Contents {
 public:
  explicit SelectedContents(SelectedFile file) : file_(std::move(file)) {}

  void Close() override {}
  std::shared_ptr<parquet::RowGroupReader> GetRowGroup(int row_group) override {
    return std::make_shared<parquet::RowGroupReader>(
        std::make_unique<SelectedRowGroup>(file_, row_group));
  }
  std::shared_ptr<parquet::FileMetaData> metadata() const override { return file_.metadata; }
  std::shared_ptr<parquet::PageIndexReader> GetPageIndexReader() override { return nullptr; }
  parquet::BloomFilterReader& GetBloomFilterReader() override {
    fail(ErrorKind::Internal, "a selection of pages has no bloom filters");
  }

 private:
  SelectedFile file_;
};

}  // namespace

int64_t chunk_offset(const parquet::ColumnChunkMetaData& chunk) {
  const int64_t dictionary = chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : 0;
  return std::min(chunk.data_page_offset(), dictionary > 0 ? dictionary : INT64_MAX);
}

size_t ChunkPages::page_of(int64_t row) const {
  return std::ranges::upper_bound(first_rows, row) - first_rows.begin() - 1;
}

parquet::RowGroupPageIndexReader* PageIndex::index() {
  if (!index_) index_ = reader_.GetPageIndexReader()->RowGroup(row_group_);
  return index_.get();
}

const ChunkPages* PageIndex::pages(int leaf) {
  const auto [known, is_new] = pages_.try_emplace(leaf);
  if (is_new) {
    const auto offsets = unless_malformed(
        [&] { return index() != nullptr ? index_->GetOffsetIndex(leaf) : nullptr; });
    if (offsets)
      known->second = check_pages(*offsets, *metadata_->ColumnChunk(leaf), metadata_->num_rows());
  }
  return known->second ? &*known->second : nullptr;
}

std::shared_ptr<parquet::ColumnIndex> PageIndex::statistics(int leaf) {
  const ChunkPages* layout = pages(leaf);
  if (layout == nullptr) return nullptr;
  const size_t count = layout->first_rows.size() - 1;
  auto found = unless_malformed([&] { return index_->GetColumnIndex(leaf); });
  const bool fits = found && found->null_pages().size() == count &&
                    found->encoded_min_values().size() == count &&
                    found->encoded_max_values().size() == count &&
                    (!found->has_null_counts() || found->null_counts().size() == count);
  return fits ? found : nullptr;
}

std::optional<PageSelection> select_pages(PageIndex& index, std::vector<std::vector<int>> columns,
                                          RowRange rows) {
  PageSelection selection{.rows = rows, .columns = std::move(columns)};
  for (const std::vector<int>& leaves : selection.columns) {
    std::vector<const ChunkPages*> layouts;
    layouts.reserve(leaves.size());
    for (const int leaf : leaves) layouts.push_back(index.pages(leaf));
    if (std::ranges::contains(layouts, nullptr)) return std::nullopt;
    // Arrow builds a nested column from leaves that hold the same rows.
    const RowRange held = selection.column_rows.emplace_back(widen_to_pages(rows, layouts));
    for (size_t i = 0; i < leaves.size(); ++i) {
      const ChunkPages& pages = *layouts[i];
      const int64_t begin = pages.offsets[pages.page_of(held.begin)];
      const int64_t end = pages.offsets[pages.page_of(held.end - 1) + 1];
      selection.bytes[leaves[i]] = {pages.dictionary, {begin, end - begin}};
    }
  }
  return selection;
}

std::unique_ptr<parquet::ParquetFileReader> open_pages(
    std::shared_ptr<arrow::io::RandomAccessFile> input,
    std::shared_ptr<parquet::FileMetaData> metadata, const parquet::ReaderProperties& properties,
    const PageSelection& selection) {
  auto reader = std::make_unique<parquet::ParquetFileReader>();
  reader->Open(std::make_unique<SelectedContents>(
      SelectedFile{std::move(input), std::move(metadata), properties, &selection}));
  return reader;
}

}  // namespace bergy
