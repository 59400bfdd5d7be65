#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "manifest/table_context.h"

namespace bergy::inspect {

// The live files of one partition.
struct PartitionTotals {
  Partition partition;  // Of the table's unified partition type.
  int32_t spec_id = 0;
  int64_t records = 0;
  int64_t data_files = 0;
  int64_t data_bytes = 0;
  int64_t position_deletes = 0;
  int64_t position_delete_files = 0;
  int64_t vectors = 0;
  int64_t equality_deletes = 0;
  int64_t equality_delete_files = 0;
  // Of the latest snapshot still kept that added one of them.
  std::optional<int64_t> last_updated_ms;
  std::optional<int64_t> last_snapshot_id;
};

// In order of partition, nulls first. With `by_spec`, equal partitions of two specs stay apart.
std::vector<PartitionTotals> total_partitions(const TableContext& table,
                                              const SnapshotPtr& snapshot, bool by_spec);

}  // namespace bergy::inspect
