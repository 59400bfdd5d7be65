#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "format/manifest_file.h"
#include "manifest/table_context.h"

namespace bergy {

struct ManifestOptions {
  std::string location;
  int32_t spec_id = 0;
  ManifestContent content = ManifestContent::Data;
  int64_t snapshot_id = 0;  // Of the snapshot that adds the manifest.
};

// Streams entries to one manifest in the table's format version, compressed as
// `write.manifest.compression-codec` says, or else `write.avro.compression-codec`. Leaves no file
// unless it finishes.
class ManifestWriter {
 public:
  ManifestWriter(const TableContext& table, ManifestOptions options);
  ~ManifestWriter();

  // Stores `entry` as it is. Refuses a file of another spec or content, or a partition that does
  // not fit the spec.
  void add(const ManifestEntry& entry);
  // About how long the file would be now.
  int64_t length() const;
  // Makes the file durable. Its sequence number is left for the manifest list to assign.
  ManifestFile finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bergy
