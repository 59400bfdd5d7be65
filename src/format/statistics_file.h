#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/snapshot.h"

namespace bergy {

struct StatisticsBlob {
  std::string type;
  int64_t snapshot_id = 0;
  int64_t sequence_number = 0;
  std::vector<int32_t> fields;
  Properties properties;

  bool operator==(const StatisticsBlob&) const = default;
};

struct StatisticsFile {
  int64_t snapshot_id = 0;
  std::string path;
  int64_t size_bytes = 0;
  int64_t footer_size_bytes = 0;
  std::vector<StatisticsBlob> blobs;
  UnknownFields unknown_fields;

  bool operator==(const StatisticsFile&) const = default;
};

struct PartitionStatisticsFile {
  int64_t snapshot_id = 0;
  std::string path;
  int64_t size_bytes = 0;
  UnknownFields unknown_fields;

  bool operator==(const PartitionStatisticsFile&) const = default;
};

}  // namespace bergy
