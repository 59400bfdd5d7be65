#pragma once

#include <cstdint>
#include <optional>

#include "commit/pending_commit.h"

namespace bergy {

// Writes the specification's partition statistics file for a snapshot, by default the current one,
// and stages its record. Nothing for a snapshot without files.
std::optional<PartitionStatisticsFile> compute_partition_stats(PendingTable& table,
                                                               std::optional<int64_t> snapshot_id);

}  // namespace bergy
