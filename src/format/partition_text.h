#pragma once

#include <cstdint>
#include <string>

#include "format/table_metadata.h"

// Partitions for people: as in a folder's name, but not escaped.
namespace bergy {

// "2026-09-24-10" for an hour.
std::string describe_partition_value(const TableMetadata& table, const PartitionField& field,
                                     const ValueView& value);
// "ts_day=2026-09-24/region=eu". Void fields are left out.
std::string describe_partition(const TableMetadata& table, int32_t spec_id,
                               const Partition& partition);

}  // namespace bergy
