#include "maintain/file_profile.h"

#include <map>

#include "maintain/health.h"

namespace bergy {
namespace {

// In steps of four up to 64 MB, and then of two, around the usual targets.
std::vector<SizeBucket> empty_buckets() {
  constexpr int64_t kFineFrom = int64_t{64} << 20;
  constexpr int64_t kLastFrom = int64_t{1} << 30;
  std::vector<SizeBucket> buckets = {{}};
  for (int64_t edge = 16 << 10; edge <= kLastFrom; edge *= edge < kFineFrom ? 4 : 2) {
    buckets.back().below_bytes = edge;
    buckets.push_back({.from_bytes = edge});
  }
  return buckets;
}

class Profiler {
 public:
  Profiler(FileProfile& profile, const ProfileOptions& options)
      : profile_(profile), options_(options) {}

  void add(const DataFile& file) {
    const auto bucket = std::ranges::find_if(profile_.sizes, [&](const SizeBucket& one) {
      return !one.below_bytes || file.size_bytes < *one.below_bytes;
    });
    bucket->tally += tally_of(file);
    if (Totals* totals = totals_for(file)) {
      totals->tally += tally_of(file);
      totals->records += file.record_count;
    }
  }

  void rank_partitions() {
    std::vector<const Partitions::value_type*> ranked;
    for (const auto& partition : partitions_) ranked.push_back(&partition);
    if (ranked.empty()) return;
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const auto* one) { return one->second.tally.bytes; });
    profile_.partitions = std::ssize(ranked);
    profile_.median_partition_bytes = ranked[ranked.size() / 2]->second.tally.bytes;
    ranked.resize(std::min(ranked.size(), options_.largest_partitions));
    for (const auto* one : ranked) {
      const auto& [key, totals] = *one;
      profile_.largest_partitions.push_back({key.first, key.second, totals.tally, totals.records});
    }
  }

 private:
  struct Totals {
    FileTally tally;
    int64_t records = 0;
  };
  using Partitions = std::map<std::pair<int32_t, Partition>, Totals>;

  Totals* totals_for(const DataFile& file) {
    // Neighbours tend to share a partition.
    if (last_ != nullptr && last_->first.first == file.spec_id &&
        last_->first.second == file.partition) {
      return &last_->second;
    }
    const auto [place, is_new] = partitions_.try_emplace({file.spec_id, file.partition});
    if (is_new && partitions_.size() > options_.max_partitions) {
      partitions_.erase(place);
      profile_.has_every_partition = false;
      return nullptr;
    }
    last_ = &*place;
    return &last_->second;
  }

  FileProfile& profile_;
  const ProfileOptions& options_;
  Partitions partitions_;
  Partitions::value_type* last_ = nullptr;
};

}  // namespace

double FileProfile::skew() const {
  if (largest_partitions.empty() || median_partition_bytes <= 0) return 1;
  return static_cast<double>(largest_partitions.front().tally.bytes) /
         static_cast<double>(median_partition_bytes);
}

FileProfile profile_files(const TableContext& table, const ProfileOptions& options) {
  FileProfile profile{.health = {.snapshots = std::ssize(table.metadata->snapshots)},
                      .target_file_bytes = target_file_bytes(*table.metadata),
                      .sizes = empty_buckets()};
  const SnapshotPtr head = table.metadata->head();
  if (!head) return profile;
  Profiler profiler(profile, options);
  measure_files(table, *head, profile.health, [&](const DataFile& file) { profiler.add(file); });
  profiler.rank_partitions();
  return profile;
}

}  // namespace bergy
