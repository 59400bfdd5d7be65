#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "format/manifest_file.h"
#include "maintain/options.h"
#include "manifest/table_context.h"

namespace bergy {

// Writes, in a staging folder, the files that name other files, as they must be under the target
// prefix. Removes them again unless told to keep them. Safe to use from any thread.
class Staging {
 public:
  Staging(TableContext table, const RewritePathOptions& options, std::string folder);
  ~Staging();
  void keep() { staged_.clear(); }

  // Throws for a location outside the source prefix.
  std::string target_of(std::string_view location) const;
  // Where the file that stands in for `location` lies.
  std::string staged_as(const std::string& location) const;

  // In this order: each needs the sizes of the files before it. Each file is staged once.
  void stage_position_deletes(const DataFile& file);
  void stage_manifest(const ManifestFile& manifest);
  void stage_list(const Snapshot& snapshot);
  void stage_metadata(const std::string& location, TableMetadata metadata);

 private:
  struct Staged {
    std::string location;
    int64_t size_bytes = 0;
    std::optional<std::vector<ColumnMetrics>> metrics;
    std::map<int64_t, int64_t> vector_offsets;
  };

  std::optional<std::string> relative_path(std::string_view location) const;
  // For a name that no reader follows, which may lie anywhere.
  std::string target_or_same(std::string_view location) const;
  std::string new_location(std::string_view source) const;
  void record(const std::string& source, Staged staged);
  Staged stage_vectors(const DataFile& file) const;
  Staged stage_position_file(const DataFile& file) const;
  void move_entry(ManifestEntry& entry) const;

  TableContext table_;
  std::string source_;
  std::string target_;
  std::string folder_;
  bool adds_to_copy_;
  mutable std::mutex mutex_;
  std::map<std::string, Staged> staged_;
};

}  // namespace bergy
