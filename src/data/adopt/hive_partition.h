#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "format/table_metadata.h"

namespace bergy {

// Reads partitions of a table's current spec from Hive's folders: `region=eu/day=2026-09-24`.
class HivePartitions {
 public:
  // Refuses a transform other than identity, and a filter on anything but a partition column.
  // `table` must outlive this.
  HivePartitions(const TableMetadata& table, const Properties& filter);

  // Nothing for a file that the filter leaves out.
  std::optional<Partition> partition_of(std::string_view path) const;
  // The one that a filter on every column leaves.
  Partition filtered_partition() const;

 private:
  struct Column {
    size_t position = 0;  // In the spec.
    const Field* source = nullptr;
    std::string name;
    std::optional<Value> wanted;

    bool is_called(std::string_view key) const;
  };

  size_t field_count_;
  std::vector<Column> columns_;
};

}  // namespace bergy
