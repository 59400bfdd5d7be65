#include "maintain/rewrite/z_order.h"

#include "data/scan_reader.h"
#include "data/write/batches.h"

namespace bergy {
namespace {

constexpr int kRankBits = 10;
constexpr size_t kRanks = size_t{1} << kRankBits;
constexpr int64_t kSampleRows = 32 * kRanks;
constexpr size_t kLongestKey = 256;

struct Axis {
  SortKeys keys;
  // Sorted keys that cut the sample into `kRanks` equal parts.
  std::vector<std::string> cuts;

  size_t rank_of(std::string_view key) const {
    return std::ranges::lower_bound(cuts, key.substr(0, kLongestKey), std::less<>()) - cuts.begin();
  }
};

SortKeys keys_of_column(int32_t field_id, const Schema& schema) {
  return sort_keys_for(
      {.fields = {{.source_id = field_id, .transform = {TransformKind::Identity}}}}, schema);
}

// For each column, the keys of the same random rows.
std::vector<std::vector<std::string>> sample_keys(const TableContext& table,
                                                  const std::vector<int32_t>& field_ids,
                                                  const std::vector<ScanTask>& tasks) {
  const Schema columns = table.metadata->schema().select(field_ids);
  int64_t rows = 0;
  for (const ScanTask& task : tasks) rows += task.file.record_count;
  const auto widest_gap = static_cast<uint64_t>(std::max<int64_t>(1, 2 * rows / kSampleRows));
  const std::shared_ptr<Random> random = seeded_random(0);

  std::vector<std::vector<std::string>> samples(field_ids.size());
  const BatchReader reader = read_tasks(table, {.projection = columns}, tasks);
  int64_t next = 0;
  while (const Batch batch = next_batch(*reader)) {
    std::vector<uint32_t> picked;
    for (; next < batch->num_rows();
         next += static_cast<int64_t>(1 + random->next() % widest_gap)) {
      picked.push_back(static_cast<uint32_t>(next));
    }
    next -= batch->num_rows();
    if (picked.empty()) continue;
    const Batch sample = take_rows(table.runtime, batch, picked);
    for (size_t i = 0; i < field_ids.size(); ++i) {
      const auto keys = keys_of_column(field_ids[i], columns)(*sample);
      for (int64_t row = 0; row < keys->length(); ++row) {
        samples[i].emplace_back(keys->GetView(row).substr(0, kLongestKey));
      }
    }
  }
  return samples;
}

std::shared_ptr<arrow::BinaryArray> interleave(const std::vector<Axis>& axes,
                                               const arrow::RecordBatch& batch) {
  const size_t width = (axes.size() * kRankBits + 7) / 8;
  const auto rows = static_cast<size_t>(batch.num_rows());
  std::vector<uint8_t> bytes(rows * width);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const auto keys = axes[axis].keys(batch);
    for (size_t row = 0; row < rows; ++row) {
      const size_t rank = axes[axis].rank_of(keys->GetView(static_cast<int64_t>(row)));
      for (int bit = 0; bit < kRankBits; ++bit) {
        const size_t place = bit * axes.size() + axis;
        bytes[row * width + place / 8] |= (rank >> (kRankBits - 1 - bit) & 1) << (7 - place % 8);
      }
    }
  }
  std::vector<int32_t> offsets(rows + 1);
  for (size_t row = 0; row <= rows; ++row) offsets[row] = static_cast<int32_t>(row * width);
  return std::make_shared<arrow::BinaryArray>(batch.num_rows(),
                                              arrow::Buffer::FromVector(std::move(offsets)),
                                              arrow::Buffer::FromVector(std::move(bytes)));
}

}  // namespace

SortKeys z_order_keys(const TableContext& table, const std::vector<int32_t>& field_ids,
                      const std::vector<ScanTask>& tasks) {
  std::vector<std::vector<std::string>> samples = sample_keys(table, field_ids, tasks);
  const auto axes = std::make_shared<std::vector<Axis>>();
  for (size_t i = 0; i < field_ids.size(); ++i) {
    Axis& axis = axes->emplace_back(keys_of_column(field_ids[i], table.metadata->schema()));
    std::vector<std::string>& sample = samples[i];
    std::ranges::sort(sample);
    for (size_t rank = 1; rank < kRanks && !sample.empty(); ++rank) {
      axis.cuts.push_back(sample[(rank * sample.size() - 1) / kRanks]);
    }
  }
  return [axes](const arrow::RecordBatch& batch) { return interleave(*axes, batch); };
}

}  // namespace bergy
