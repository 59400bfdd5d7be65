#include <atomic>
#include <ranges>

#include <arrow/api.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/arrow_file.h"
#include "data/read/parquet_part.h"
#include "data/read/parquet_pruning.h"
#include "data/row_filter.h"
#include "io/location.h"

namespace bergy {
namespace {

// A remote row group below this is read sooner than its page index and then its pages.
constexpr int64_t kRemoteBytesWorthIndex = 4 << 20;
// With more matches than this, a filter is no lookup.
constexpr int64_t kMostLookedUp = 256;
constexpr int64_t kRowsSearchedTogether = 8 * kBatchRows;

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

int64_t rows_in(const std::vector<RowRange>& ranges) {
  int64_t rows = 0;
  for (const RowRange& range : ranges) rows += range.size();
  return rows;
}

// Finds the parts of one row group that may hold a matching row.
class PartFinder {
 public:
  PartFinder(const ParquetFile& file, parquet::ParquetFileReader& footer,
             const FileProjectionPtr& filtered, const Part& whole, int64_t first_row)
      : file_(file),
        footer_(footer),
        filtered_(filtered),
        request_(filtered->request()),
        whole_(whole),
        first_row_(first_row),
        metadata_(file.metadata->RowGroup(whole.row_group)),
        index_(footer, whole.row_group) {}

  // The whole of it where pages would save little.
  std::vector<Part> find() {
    const Filter& filter = request_.pruning->filter;
    if (!row_group_might_match(footer_, file_.stored, whole_.row_group, filter, *filtered_))
      return {};
    if (!local_path(request_.file.path) && whole_.size.compressed_bytes < kRemoteBytesWorthIndex)
      return {whole_};

    std::vector<RowRange> ranges = rows_that_might_match(*metadata_, index_, filter, *filtered_);
    if (rows_in(ranges) > kBatchRows && is_lookup()) ranges = look_up(ranges).value_or(ranges);
    if (whole_.size.rows - rows_in(ranges) <= whole_.size.rows / 4) return {whole_};
    const std::optional<std::vector<Part>> parts = parts_of(file_, whole_, index_, ranges);
    if (!parts) return {whole_};
    int64_t bytes = 0;
    for (const Part& part : *parts) bytes += part.size.compressed_bytes;
    return bytes <= whole_.size.compressed_bytes ? *parts : std::vector{whole_};
  }

 private:
  // A bloom filter marks a column whose values are rare, and so worth finding before the rest.
  bool is_lookup() const {
    const auto has_bloom_filter = [&](const StoredField* key) {
      return metadata_->ColumnChunk(key->leaf)->bloom_filter_offset().has_value();
    };
    return file_.projection->leaves().size() > filtered_->leaves().size() &&
           std::ranges::any_of(filtered_->leaves(), has_bloom_filter);
  }

  // The rows that match, by the filter's columns alone. Nothing if they are many.
  std::optional<std::vector<RowRange>> look_up(const std::vector<RowRange>& ranges) {
    std::vector<RowRange> pieces;
    for (const RowRange& range : ranges) {
      for (int64_t row = range.begin; row < range.end; row += kRowsSearchedTogether)
        pieces.emplace_back(row, std::min(range.end, row + kRowsSearchedTogether));
    }
    const auto keys = std::make_shared<const ParquetFile>(with_projection(file_, filtered_));
    const auto parts = parts_of(*keys, whole_part(*keys, whole_.row_group), index_, pieces);
    if (!parts) return std::nullopt;

    std::vector<std::vector<RowRange>> found(pieces.size());
    std::atomic<int64_t> count = 0;
    parallel_for(request_.table.runtime, pieces.size(), [&](size_t i) {
      Split split = make_split(keys, first_row_, (*parts)[i]);
      for (int64_t row = pieces[i].begin; row < pieces[i].end && count <= kMostLookedUp;) {
        const auto passes =
            evaluate(request_.pruning->filter, filtered_->wanted().schema, *split.next());
        int64_t left = passes->true_count();
        count += left;
        for (int64_t place = 0; left > 0; ++place) {
          if (!passes->Value(place)) continue;
          found[i].emplace_back(row + place, row + place + 1);
          --left;
        }
        row += passes->length();
      }
    });
    if (count > kMostLookedUp) return std::nullopt;
    return join_nearest(found | std::views::join | std::ranges::to<std::vector>());
  }

  const ParquetFile& file_;
  parquet::ParquetFileReader& footer_;
  const FileProjectionPtr& filtered_;
  const FileRequest& request_;
  const Part& whole_;
  int64_t first_row_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
  PageIndex index_;
};

std::vector<Split> split_row_groups(std::unique_ptr<InputFile> input,
                                    const FileRequestPtr& request) {
  InputFile& stored_file = *input;
  ParquetFile opened{stored_file, as_arrow_file(std::move(input))};
  const auto footer = read_footer(opened.input);
  opened.metadata = footer->metadata();
  std::shared_ptr<arrow::Schema> stored;
  throw_if_failed(parquet::arrow::FromParquetSchema(opened.metadata->schema(), &stored),
                  ErrorKind::Corrupt);
  const auto project = [&](const ReadSchemaPtr& columns) {
    return std::make_shared<const FileProjection>(stored->fields(), request, columns);
  };
  const auto file =
      std::make_shared<ParquetFile>(with_projection(opened, project(request->columns)));
  const FileProjectionPtr filtered =
      request->pruning ? project(request->pruning->columns) : nullptr;

  std::vector<Split> splits;
  std::vector<RowGroupSize> sizes;
  int64_t rows = 0;
  for (int group = 0; group < file->metadata->num_row_groups(); ++group) {
    const Part whole = whole_part(*file, group);
    const int64_t first_row = advance_rows(rows, whole.size.rows);
    if (whole.size.rows == 0) continue;
    for (Part& part : filtered ? PartFinder(*file, *footer, filtered, whole, first_row).find()
                               : std::vector{whole}) {
      sizes.push_back(part.size);
      splits.push_back(make_split(file, first_row, std::move(part)));
    }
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
