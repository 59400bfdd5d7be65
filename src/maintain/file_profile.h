#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "maintain/options.h"
#include "manifest/table_context.h"

namespace bergy {

struct SizeBucket {
  int64_t from_bytes = 0;
  std::optional<int64_t> below_bytes;
  FileTally tally;
};

struct PartitionSize {
  int32_t spec_id = 0;
  Partition partition;
  FileTally tally;
  int64_t records = 0;
};

struct ProfileOptions {
  size_t largest_partitions = 20;
  // Bounds the memory. Files of further partitions count in all but the partitions' figures.
  size_t max_partitions = 100'000;
};

// How the current snapshot's data is spread over files and partitions.
struct FileProfile {
  TableHealth health;  // Without `history`.
  int64_t target_file_bytes = 0;
  std::vector<SizeBucket> sizes;  // Smallest first.

  int64_t partitions = 0;
  bool has_every_partition = true;
  int64_t median_partition_bytes = 0;
  std::vector<PartitionSize> largest_partitions;

  // The largest partition's bytes over the median's; 1 is even.
  double skew() const;
};

// Reads every manifest of the snapshot, and no data.
FileProfile profile_files(const TableContext& table, const ProfileOptions& options = {});

}  // namespace bergy
