#include "data/write/partitioned_writer.h"

#include "data/arrow_types.h"
#include "data/write/partitioner.h"
#include "io/file_closer.h"

namespace bergy {
namespace {

// The memory budget is shared between waiting rows, files being encoded, and chunks under way.
int64_t holding_bytes(const Runtime& runtime) { return runtime.memory_bytes * 3 / 8; }
int64_t encoding_bytes(const Runtime& runtime) { return runtime.memory_bytes / 2; }

// Rearranging rows takes twice their size again.
int64_t wave_bytes(const Runtime& runtime) {
  return std::min<int64_t>(runtime.memory_bytes / 8, 256 << 20);
}

// Less would make for poor row groups.
int64_t bytes_worth_writing(const Runtime& runtime) {
  return std::max<int64_t>(runtime.memory_bytes / 16, 4 << 20);
}

// An open file in an object store holds a part that is waiting to be uploaded.
int64_t most_open_writers(const Runtime& runtime) {
  return std::clamp<int64_t>(runtime.memory_bytes / (64 << 20), 2, 32);
}

}  // namespace

PartitionedWriter::PartitionedWriter(FileFactory& files, SortKeys sort_keys)
    : files_(files),
      runtime_(files.table().runtime),
      sort_keys_(std::move(sort_keys)),
      spill_file_(to_arrow(files.layout().schema)) {}

void PartitionedWriter::write(const Batch& chunk) {
  PartitionedRows grouped =
      group_by_partition(runtime_, files_.spec(), files_.layout().schema, chunk);
  const int64_t bytes = byte_size(*grouped.rows);
  for (PartitionedRows::Group& group : grouped.groups) {
    auto& [partition, backlog] = *backlogs_.try_emplace(std::move(group.partition)).first;
    backlog.partition = &partition;
    backlog.held.push_back({.chunk = static_cast<uint32_t>(chunks_.size()),
                            .offset = static_cast<uint32_t>(group.offset),
                            .length = static_cast<uint32_t>(group.length)});
    backlog.bytes += bytes * group.length / chunk->num_rows();
  }
  chunks_.push_back(std::move(grouped.rows));
  wave_.slices += std::ssize(grouped.groups);
  wave_.bytes += bytes;
  held_bytes_ += bytes + std::ssize(grouped.groups) * int64_t{2 * sizeof(Slice)};
  if (wave_.bytes >= wave_bytes(runtime_)) join_small_slices();
  if (held_bytes_ >= holding_bytes(runtime_)) make_room();
}

std::vector<DataFile> PartitionedWriter::finish() {
  join_small_slices();
  std::vector<Backlog*> all;
  for (auto& [partition, backlog] : backlogs_) all.push_back(&backlog);
  // Held rows stay until the last partition is done, so they make way for large row groups.
  const auto has_spilled_much = [&](const Backlog* backlog) {
    return backlog->spilled.last_offset >= 0 && backlog->bytes > wave_bytes(runtime_);
  };
  if (!sort_keys_ && std::ranges::any_of(all, has_spilled_much)) make_room();
  FileCloser closer(runtime_);
  for_each(std::move(all), [&](Backlog& backlog, int64_t memory_bytes) {
    if (!backlog.writer) {
      backlog.writer = std::make_unique<RollingWriter>(files_, *backlog.partition);
    }
    write_out(backlog, memory_bytes);
    backlog.files = std::exchange(backlog.writer, nullptr)->finish(&closer);
  });
  closer.finish();
  chunks_.clear();

  std::vector<DataFile> files;
  for (auto& [partition, backlog] : backlogs_) {
    std::ranges::move(backlog.files, std::back_inserter(files));
  }
  return files;
}

// With thousands of partitions, each has a few rows in every chunk, and cutting those out one by
// one costs more than encoding them. Rearranging a whole wave leaves each partition one slice.
void PartitionedWriter::join_small_slices() {
  constexpr int64_t kSmallSliceRows = 128;
  const Wave wave = std::exchange(wave_, {.first_chunk = chunks_.size()});
  const auto newest = std::span(chunks_).subspan(wave.first_chunk);
  std::vector<uint32_t> chunk_starts;
  int64_t rows = 0;
  for (const Batch& chunk : newest) {
    chunk_starts.push_back(std::exchange(rows, rows + chunk->num_rows()));
  }
  if (newest.size() < 2 || rows > wave.slices * kSmallSliceRows || wave.bytes > INT32_MAX) return;

  const auto first_chunk = static_cast<uint32_t>(wave.first_chunk);
  std::vector<uint32_t> order;
  order.reserve(rows);
  for (auto& [partition, backlog] : backlogs_) {
    std::vector<Slice>& held = backlog.held;
    const auto first = std::ranges::lower_bound(held, first_chunk, {}, &Slice::chunk);
    if (first == held.end()) continue;
    const auto start = static_cast<uint32_t>(order.size());
    for (const Slice& slice : std::span(first, held.end())) {
      const uint32_t row = chunk_starts[slice.chunk - first_chunk] + slice.offset;
      order.append_range(std::views::iota(row, row + slice.length));
    }
    held.erase(first, held.end());
    held.push_back({first_chunk, start, static_cast<uint32_t>(order.size()) - start});
  }
  std::vector<Batch> parts(std::from_range, newest | std::views::as_rvalue);
  chunks_.resize(first_chunk);
  chunks_.push_back(take_rows(runtime_, std::move(parts), order));
  wave_.first_chunk = chunks_.size();
  return_free_memory();
}

void PartitionedWriter::make_room() {
  join_small_slices();
  const auto is_worth_writing = [&](const Backlog& backlog) {
    return !sort_keys_ && backlog.bytes >= bytes_worth_writing(runtime_);
  };
  std::vector<Backlog*> holders;
  for (auto& [partition, backlog] : backlogs_) {
    if (backlog.held.empty()) continue;
    holders.push_back(&backlog);
    if (!backlog.writer && is_worth_writing(backlog) &&
        open_writers_ < most_open_writers(runtime_)) {
      backlog.writer = std::make_unique<RollingWriter>(files_, partition);
      ++open_writers_;
    }
  }
  for_each(std::move(holders), [&](Backlog& backlog, int64_t memory_bytes) {
    if (!backlog.writer || !is_worth_writing(backlog)) return spill(backlog, memory_bytes);
    write_out(backlog, memory_bytes);
    backlog.writer->release_memory();
  });
  chunks_.clear();
  held_bytes_ = 0;
  wave_ = {};
  return_free_memory();
}

void PartitionedWriter::release_held(Backlog& backlog, Chunker& chunker) const {
  for (const Slice& slice : std::exchange(backlog.held, {})) {
    chunker.add(chunks_[slice.chunk]->Slice(slice.offset, slice.length));
  }
}

void PartitionedWriter::spill(Backlog& backlog, int64_t memory_bytes) {
  Chunker chunker(chunk_bytes_within(memory_bytes),
                  [&](const Batch& rows) { spill_file_.append(backlog.spilled, *rows); });
  release_held(backlog, chunker);
  chunker.flush();
}

void PartitionedWriter::drain(Backlog& backlog, int64_t memory_bytes,
                              const std::function<void(const Batch&)>& consume) {
  Chunker chunker(chunk_bytes_within(memory_bytes), consume);
  const BatchReader spilled = spill_file_.read(std::exchange(backlog.spilled, {}));
  while (const Batch rows = next_batch(*spilled)) chunker.add(rows);
  release_held(backlog, chunker);
  chunker.flush();
  backlog.bytes = 0;
}

void PartitionedWriter::write_out(Backlog& backlog, int64_t memory_bytes) {
  RollingWriter& writer = *backlog.writer;
  if (!sort_keys_) {
    return drain(backlog, memory_bytes,
                 [&](const Batch& rows) { writer.write(rows, memory_bytes); });
  }
  // Sorted files are written last, when no more rows will come to fill the room for waiting ones.
  const double share =
      static_cast<double>(memory_bytes) / static_cast<double>(encoding_bytes(runtime_));
  const auto room =
      static_cast<double>(std::max<int64_t>(0, holding_bytes(runtime_) - held_bytes_));
  Runtime sorting = runtime_;
  sorting.memory_bytes = (memory_bytes / 2) + static_cast<int64_t>(room * share);
  Sorter sorter(sorting, sort_keys_);
  drain(backlog, memory_bytes, [&](const Batch& rows) { sorter.add(rows); });
  sorter.finish([&](const Batch& rows) { writer.write(rows, memory_bytes / 2); });
}

void PartitionedWriter::for_each(std::vector<Backlog*> backlogs,
                                 const std::function<void(Backlog&, int64_t)>& work) {
  if (backlogs.empty()) return;
  // The largest go first, so that none is left to run alone at the end.
  std::ranges::stable_sort(backlogs, std::greater(), &Backlog::bytes);
  // Large partitions get fewer lanes with more memory each. Their columns use the other cores.
  const int64_t wanted = std::clamp<int64_t>(2 * backlogs.front()->bytes, 1 << 20, 64 << 20);
  const int64_t lanes =
      std::min({std::max<int64_t>(2, encoding_bytes(runtime_) / wanted),
                int64_t{runtime_.executor->concurrency()}, int64_t{std::ssize(backlogs)}});
  std::atomic<size_t> next = 0;
  parallel_for(runtime_, lanes, [&](size_t) {
    try {
      for (size_t i = next++; i < backlogs.size(); i = next++) {
        runtime_.cancellation->check();
        work(*backlogs[i], encoding_bytes(runtime_) / lanes);
      }
    } catch (...) {
      next = backlogs.size();
      throw;
    }
  });
}

}  // namespace bergy
