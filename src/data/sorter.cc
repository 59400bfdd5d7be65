#include "data/sorter.h"

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "data/write/key_order.h"
#include "data/write/spill_file.h"

// Chunks are sorted one by one on all cores, and then merged. When memory is full they are merged
// into a run on disk; runs are merged in turn. Rows carry their key as a last column meanwhile.

namespace bergy {
namespace {

using Consumer = std::function<void(const Batch&)>;

// How many runs on disk are merged at once.
constexpr size_t kFanIn = 32;

const arrow::BinaryArray& keys_of(const arrow::RecordBatch& keyed) {
  return static_cast<const arrow::BinaryArray&>(*keyed.column(keyed.num_columns() - 1));
}

Batch sort_chunk(const Runtime& runtime, const Batch& keyed) {
  const std::vector<uint32_t> rows = order_by_key(keys_of(*keyed));
  return rows.empty() ? keyed : take_rows(runtime, keyed, rows);
}

// Merges sorted streams. Among equal keys, an earlier stream's rows come first.
class Merge {
 public:
  enum class Keys : uint8_t { Kept, Dropped };

  Merge(const Runtime& runtime, const std::vector<BatchReader>& streams)
      : runtime_(runtime), cursors_(streams.size()) {
    for (size_t i = 0; i < streams.size(); ++i) {
      cursors_[i].stream = streams[i];
      if (cursors_[i].advance()) heap_.push_back(&cursors_[i]);
    }
    std::ranges::sort(heap_, comes_before);
  }

  // About `bytes` of rows; null at the end.
  Batch next(int64_t bytes, Keys keys) {
    runtime_.cancellation->check();
    std::vector<Piece> pieces;
    std::vector<uint32_t> piece_of_row;
    for (Cursor* cursor : heap_) cursor->piece.reset();
    while (bytes > 0 && !heap_.empty()) {
      Cursor& cursor = *heap_.front();
      if (!cursor.piece) {
        cursor.piece = pieces.size();
        pieces.push_back({cursor.batch, cursor.row});
      }
      ++pieces[*cursor.piece].length;
      piece_of_row.push_back(*cursor.piece);
      bytes -= cursor.row_bytes;
      if (!cursor.advance()) {
        heap_.front() = heap_.back();
        heap_.pop_back();
      }
      sift_down();
    }
    return pieces.empty() ? nullptr : interleave(pieces, std::move(piece_of_row), keys);
  }

 private:
  // Rows that one batch gives to the output.
  struct Piece {
    Batch batch;
    int64_t offset = 0;
    uint32_t length = 0;
  };

  struct Cursor {
    BatchReader stream;
    Batch batch;
    const arrow::BinaryArray* keys = nullptr;
    int64_t row = 0;
    int64_t row_bytes = 0;
    KeyPrefix prefix = 0;
    std::optional<uint32_t> piece;

    bool advance() {
      if (!batch || ++row == keys->length()) {
        batch = next_batch(*stream);
        if (!batch) return false;
        keys = &keys_of(*batch);
        row = 0;
        row_bytes = byte_size(*batch) / batch->num_rows();
        piece.reset();
      }
      prefix = prefix_of(*keys, row);
      return true;
    }
  };

  static bool comes_before(const Cursor* a, const Cursor* b) {
    if (a->prefix != b->prefix) return a->prefix < b->prefix;
    const auto order = compare_rest(a->keys->GetView(a->row), b->keys->GetView(b->row));
    return order == 0 ? a < b : order < 0;
  }

  void sift_down() {
    for (size_t parent = 0, child = 1; child < heap_.size();
         parent = child, child = 2 * child + 1) {
      // Without a branch, which would be mispredicted every other time.
      child += static_cast<size_t>(child + 1 < heap_.size() &&
                                   comes_before(heap_[child + 1], heap_[child]));
      if (comes_before(heap_[parent], heap_[child])) return;
      std::swap(heap_[parent], heap_[child]);
    }
  }

  Batch interleave(const std::vector<Piece>& pieces, std::vector<uint32_t> rows, Keys keys) const {
    std::vector<Batch> slices;
    std::vector<uint32_t> next_row;
    uint32_t offset = 0;
    for (const Piece& piece : pieces) {
      Batch& slice = slices.emplace_back(piece.batch->Slice(piece.offset, piece.length));
      if (keys == Keys::Dropped)
        slice = value_or_throw(slice->RemoveColumn(slice->num_columns() - 1));
      next_row.push_back(std::exchange(offset, offset + piece.length));
    }
    if (slices.size() == 1) return slices.front();
    for (uint32_t& row : rows) row = next_row[row]++;
    return take_rows(runtime_, std::move(slices), rows);
  }

  const Runtime& runtime_;
  std::vector<Cursor> cursors_;
  std::vector<Cursor*> heap_;
};

}  // namespace

struct Sorter::State {
  State(Runtime given, SortKeys sort_keys)
      : runtime(std::move(given)),
        keys(std::move(sort_keys)),
        chunk_bytes(chunk_bytes_within(runtime.memory_bytes)),
        chunker(chunk_bytes, [this](const Batch& chunk) { hold(chunk); }) {}

  void hold(const Batch& chunk) {
    // The key may be much larger than the row it comes from, so it is made now and counted.
    const auto key = arrow::field("sort key", arrow::binary());
    chunks.push_back(value_or_throw(chunk->AddColumn(chunk->num_columns(), key, keys(*chunk))));
    held_bytes += byte_size(*chunks.back());
    if (held_bytes < runtime.memory_bytes * 5 / 8) return;
    if (!spill_file) spill_file.emplace(chunks.front()->schema());
    runs.push_back(merge_to_disk(sort_chunks()));
    return_free_memory();
  }

  std::vector<BatchReader> sort_chunks() {
    std::vector<BatchReader> streams(chunks.size());
    // Each chunk in work needs as much again, so a wide machine takes them in waves.
    const size_t wave = std::max<int64_t>(2, runtime.memory_bytes / 12 / chunk_bytes);
    for (size_t start = 0; start < chunks.size(); start += wave) {
      parallel_for(runtime, std::min(wave, chunks.size() - start), [&](size_t i) {
        const Batch sorted = sort_chunk(runtime, std::exchange(chunks[start + i], nullptr));
        streams[start + i] = value_or_throw(arrow::RecordBatchReader::Make({sorted}));
      });
    }
    chunks.clear();
    held_bytes = 0;
    return streams;
  }

  std::vector<BatchReader> read_runs(std::span<const SpillFile::Run> some) const {
    std::vector<BatchReader> streams;
    for (const SpillFile::Run run : some) streams.push_back(spill_file->read(run));
    return streams;
  }

  // In blocks of which a merge can hold one for each of its runs.
  SpillFile::Run merge_to_disk(const std::vector<BatchReader>& streams) {
    SpillFile::Run run;
    Merge merge(runtime, streams);
    while (const Batch rows = merge.next(chunk_bytes, Merge::Keys::Kept)) {
      for_each_slice(rows, chunk_bytes / 4,
                     [&](const Batch& block) { spill_file->append(run, *block); });
    }
    return run;
  }

  // Neighbours are merged, which keeps the sort stable.
  void reduce_runs() {
    for (size_t start = 0; runs.size() > kFanIn; ++start) {
      if (start + 1 >= runs.size()) start = 0;
      const size_t count = std::min({kFanIn, runs.size() - start, runs.size() - kFanIn + 1});
      const auto merged = std::span(runs).subspan(start, count);
      merged.front() = merge_to_disk(read_runs(merged));
      const auto first = runs.begin() + static_cast<ptrdiff_t>(start);
      runs.erase(first + 1, first + static_cast<ptrdiff_t>(count));
    }
  }

  Runtime runtime;
  SortKeys keys;
  int64_t chunk_bytes;
  Chunker chunker;
  std::vector<Batch> chunks;
  int64_t held_bytes = 0;
  std::optional<SpillFile> spill_file;
  std::vector<SpillFile::Run> runs;
};

Sorter::Sorter(const Runtime& runtime, SortKeys keys)
    : state_(std::make_unique<State>(runtime, std::move(keys))) {
  initialise_arrow();
}

Sorter::~Sorter() = default;

void Sorter::add(const Batch& batch) { state_->chunker.add(batch); }

void Sorter::finish(const Consumer& consume) {
  State& state = *state_;
  state.chunker.flush();
  state.reduce_runs();
  std::vector<BatchReader> streams = state.read_runs(std::exchange(state.runs, {}));
  std::ranges::move(state.sort_chunks(), std::back_inserter(streams));
  Merge merge(state.runtime, streams);
  while (const Batch rows = merge.next(state.chunk_bytes, Merge::Keys::Dropped)) consume(rows);
}

}  // namespace bergy
