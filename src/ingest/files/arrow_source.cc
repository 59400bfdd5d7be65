#include <arrow/ipc/reader.h>

#include "data/arrow_file.h"
#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "ingest/source.h"

namespace bergy::ingest {
namespace {

// Either of Arrow's two layouts: the file, which has a footer, or the stream.
BatchReader open_batches(const Input& input) {
  const auto file = as_arrow_file(input.open());
  if (value_or_throw(file->ReadAt(0, std::min<int64_t>(6, input.size)))->ToString() != "ARROW1") {
    return value_or_throw(arrow::ipc::RecordBatchStreamReader::Open(value_or_throw(
                              arrow::io::RandomAccessFile::GetStream(file, 0, input.size))),
                          ErrorKind::Corrupt);
  }
  const auto reader =
      value_or_throw(arrow::ipc::RecordBatchFileReader::Open(file), ErrorKind::Corrupt);
  return make_reader(reader->schema(), [reader, next = 0]() mutable -> Batch {
    if (next == reader->num_record_batches()) return nullptr;
    return value_or_throw(reader->ReadRecordBatch(next++), ErrorKind::Corrupt);
  });
}

}  // namespace

Source open_arrow(const Input& input, const SourceOptions& options) {
  initialise_arrow();
  const auto cut = [input, piece_bytes = static_cast<int64_t>(options.piece_bytes())] {
    auto next = [batches = open_batches(input), slices = std::vector<Batch>(),
                 piece_bytes]() mutable -> Batch {
      while (slices.empty()) {
        const Batch batch = value_or_throw(batches->Next(), ErrorKind::Corrupt);
        if (!batch) return nullptr;
        // The reader trusts the offsets in the file.
        throw_if_failed(batch->ValidateFull(), ErrorKind::Corrupt);
        for_each_slice(batch, 2 * piece_bytes, [&](const Batch& rows) { slices.push_back(rows); });
        std::ranges::reverse(slices);
      }
      Batch slice = std::move(slices.back());
      slices.pop_back();
      return slice;
    };
    return cut_batches(std::move(next), input.size, std::nullopt);
  };
  return {
      .input = input, .description = "Arrow", .cut = cut, .typed = open_batches(input)->schema()};
}

}  // namespace bergy::ingest
