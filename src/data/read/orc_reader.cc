#include <arrow/api.h>
#include <orc/OrcFile.hh>

#include "data/orc_input.h"
#include "data/read/file_projection.h"
#include "data/read/orc_arrays.h"
#include "io/prefetch.h"

namespace bergy {
namespace {

// A guess, for sizing batches: ORC does not record how large a stripe is when decoded.
constexpr int64_t kCompressionRatio = 4;

// What the stripes of a file share.
struct OrcFile {
  InputFile& stored;  // Owned by `reader`.
  std::unique_ptr<orc::Reader> reader;
  std::vector<uint64_t> leaf_columns;
  FileProjectionPtr projection;
};

class StripeReader {
 public:
  StripeReader(std::shared_ptr<const OrcFile> file, uint64_t stripe, int64_t batch_rows)
      : file_(std::move(file)), stripe_(stripe), batch_rows_(batch_rows) {}

  std::optional<StoredBatch> operator()() {
    if (!rows_) open();
    if (!rows_->next(*batch_)) return std::nullopt;
    const auto length = static_cast<int64_t>(batch_->numElements);
    return StoredBatch{length, copy_orc_fields(file_->projection->stored(), *batch_, length)};
  }

 private:
  void open() {
    std::list<uint64_t> columns;
    for (const StoredField* leaf : file_->projection->leaves())
      columns.push_back(file_->leaf_columns[leaf->leaf]);
    const auto stripe = file_->reader->getStripe(stripe_);
    orc::RowReaderOptions options;
    // A range takes the stripes that start in it. In GMT, a timestamp is its writer's wall clock.
    options.includeTypes(columns).range(stripe->getOffset(), 1).setTimezoneName("GMT");
    rows_ = file_->reader->createRowReader(options);
    batch_ = rows_->createRowBatch(batch_rows_);
    prefetch(*stripe);
  }

  void prefetch(const orc::StripeInformation& stripe) const {
    const auto range = [](uint64_t offset, uint64_t length) {
      return ByteRange{static_cast<int64_t>(offset), static_cast<int64_t>(length)};
    };
    const uint64_t data = stripe.getOffset() + stripe.getIndexLength();
    // The row reader reads the stripe's footer again.
    std::vector ranges{range(data + stripe.getDataLength(), stripe.getFooterLength())};
    const std::vector<bool> selected = rows_->getSelectedColumns();
    for (uint64_t i = 0; i < stripe.getNumberOfStreams(); ++i) {
      const auto stream = stripe.getStreamInformation(i);
      const uint64_t column = stream->getColumnId();
      if (stream->getOffset() >= data && column < selected.size() && selected[column]) {
        ranges.push_back(range(stream->getOffset(), stream->getLength()));
      }
    }
    prefetch_ranges(file_->stored, ranges, 2 * kOrcReadBytes);
  }

  std::shared_ptr<const OrcFile> file_;
  uint64_t stripe_;
  int64_t batch_rows_;
  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
};

template <typename Statistics, typename View>
void take_range(const orc::ColumnStatistics& column, Bounds& bounds) {
  const auto* typed = dynamic_cast<const Statistics*>(&column);
  if (typed == nullptr || !typed->hasMinimum() || !typed->hasMaximum()) return;
  bounds.lower = View(typed->getMinimum());
  bounds.upper = View(typed->getMaximum());
}

// Writers disagree on the ranges of the other types: over NaN, time zones and rounding.
Bounds bounds_from(const Type& type, const orc::ColumnStatistics& column) {
  Bounds bounds{.may_have_nan = type.is_floating()};
  if (type.kind == TypeKind::Int || type.kind == TypeKind::Long || type.kind == TypeKind::Time) {
    take_range<orc::IntegerColumnStatistics, int64_t>(column, bounds);
  } else if (type.kind == TypeKind::Date) {
    take_range<orc::DateColumnStatistics, int64_t>(column, bounds);
  } else if (type.kind == TypeKind::String) {
    take_range<orc::StringColumnStatistics, std::string_view>(column, bounds);
  }
  return bounds;
}

bool stripe_might_match(const OrcFile& file, uint64_t stripe, const Filter& filter,
                        const FileProjection& columns) {
  std::unique_ptr<orc::StripeStatistics> statistics;
  if (file.reader->hasCorrectStatistics() && stripe < file.reader->getNumberOfStripeStatistics()) {
    statistics = file.reader->getStripeStatistics(stripe, false);
  }
  return might_match(filter, [&](const Filter::Test& test) {
    return columns.bounds_of(test.field_id, [&](int leaf) {
      const auto column = static_cast<uint32_t>(file.leaf_columns[leaf]);
      if (!statistics || column >= statistics->getNumberOfColumns()) return Bounds();
      return bounds_from(test.type, *statistics->getColumnStatistics(column));
    });
  });
}

}  // namespace

std::vector<Split> split_orc(std::unique_ptr<InputFile> input, const FileRequestPtr& request) {
  InputFile& stored_file = *input;
  const auto file =
      std::make_shared<OrcFile>(stored_file, open_orc(std::move(input), request->file.path));
  const orc::Reader& reader = *file->reader;
  if (reader.getType().getKind() != orc::STRUCT)
    fail(ErrorKind::Corrupt, "the rows of the ORC file are not structs");
  const arrow::FieldVector stored = describe_orc_fields(reader.getType(), file->leaf_columns);
  file->projection = std::make_shared<const FileProjection>(stored, request, request->columns);
  std::optional<FileProjection> filtered;
  if (request->pruning) filtered.emplace(stored, request, request->pruning->columns);

  std::vector<Split> splits;
  int64_t rows = 0;
  for (uint64_t index = 0; index < reader.getNumberOfStripes(); ++index) {
    const auto stripe = reader.getStripe(index);
    const auto stripe_rows = static_cast<int64_t>(stripe->getNumberOfRows());
    const int64_t first_row = advance_rows(rows, stripe_rows);
    if (stripe_rows == 0) continue;
    if (filtered && !stripe_might_match(*file, index, request->pruning->filter, *filtered))
      continue;
    const auto bytes =
        static_cast<int64_t>(std::min(stripe->getDataLength(), reader.getFileLength()));
    const int64_t batch_rows =
        std::min(stripe_rows, rows_per_batch(*request, stripe_rows, bytes * kCompressionRatio));
    const int64_t buffer_bytes =
        2 * int64_t{kOrcReadBytes} * std::ssize(file->projection->leaves());
    splits.push_back(project_split(file->projection,
                                   {first_row, stripe_rows, std::min(bytes, buffer_bytes)},
                                   StripeReader(file, index, batch_rows)));
  }
  check_row_count(request->file, rows);
  return splits;
}

}  // namespace bergy
