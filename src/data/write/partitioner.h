#pragma once

#include <cstdint>
#include <vector>

#include "base/runtime.h"
#include "data/arrow_status.h"
#include "format/partition_spec.h"

namespace bergy {

// Rows rearranged so that each partition's lie together, in the order they came.
struct PartitionedRows {
  struct Group {
    Partition partition;
    int64_t offset = 0;
    int64_t length = 0;
  };
  Batch rows;
  std::vector<Group> groups;
};

// `batch` is of `to_arrow(schema)`, and has rows.
PartitionedRows group_by_partition(const Runtime& runtime, const PartitionSpec& spec,
                                   const Schema& schema, const Batch& batch);

}  // namespace bergy
