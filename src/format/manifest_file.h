#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/data_file.h"

namespace bergy {

enum class EntryStatus : uint8_t { Existing = 0, Added = 1, Deleted = 2 };

// Read entries have every inherited figure filled in.
struct ManifestEntry {
  EntryStatus status = EntryStatus::Added;
  int64_t snapshot_id = 0;
  // Absent in an entry to be added: it inherits the number of the commit that succeeds.
  std::optional<int64_t> sequence_number;
  std::optional<int64_t> file_sequence_number;
  DataFile file;

  bool operator==(const ManifestEntry&) const = default;
};

struct PartitionSummary {
  bool contains_null = false;
  std::optional<bool> contains_nan;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;

  bool operator==(const PartitionSummary&) const = default;
};

enum class ManifestContent : uint8_t { Data = 0, Deletes = 1 };

inline constexpr int64_t kUnassignedSequenceNumber = -1;

// A manifest as its list describes it. Version 1 lists may lack the counts.
struct ManifestFile {
  std::string path;
  int64_t length = 0;
  int32_t spec_id = 0;
  ManifestContent content = ManifestContent::Data;
  int64_t sequence_number = kUnassignedSequenceNumber;
  int64_t min_sequence_number = kUnassignedSequenceNumber;
  int64_t added_snapshot_id = 0;
  std::optional<int32_t> added_files;
  std::optional<int32_t> existing_files;
  std::optional<int32_t> deleted_files;
  std::optional<int64_t> added_rows;
  std::optional<int64_t> existing_rows;
  std::optional<int64_t> deleted_rows;
  std::optional<std::vector<PartitionSummary>> partitions;
  std::optional<std::string> key_metadata;
  std::optional<int64_t> first_row_id;

  bool may_have_live_files() const { return added_files != 0 || existing_files != 0; }
  bool operator==(const ManifestFile&) const = default;
};

}  // namespace bergy
