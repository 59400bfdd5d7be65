#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "commit/attempt.h"
#include "format/manifest_file.h"

namespace bergy {

using EntrySink = std::function<void(const ManifestEntry&)>;

int64_t target_manifest_bytes(const TableMetadata& table);

// Gives `snapshot` the parent, sequence number and time of the table's next one.
void place_after(const Snapshot* parent, const TableContext& table, Snapshot& snapshot);

// Writes the manifests of one new snapshot. Safe to use from any thread.
class ManifestFactory {
 public:
  ManifestFactory(const Attempt& attempt, int64_t snapshot_id);

  const TableContext& table() const { return attempt_.table; }
  int64_t snapshot_id() const { return snapshot_id_; }
  int64_t target_bytes() const { return target_bytes_; }

  // Stores what `fill` gives its sink, in as many manifests as the target size asks for.
  std::vector<ManifestFile> write(int32_t spec_id, ManifestContent content,
                                  const std::function<void(const EntrySink&)>& fill) const;

  // Gives `sink` an entry from another manifest as this snapshot is to list it: what earlier
  // snapshots added is existing, and what they removed is forgotten.
  void carry(ManifestEntry entry, const EntrySink& sink) const;

  // Writes the snapshot's manifest list, and fills in what follows from it.
  void write_list(Snapshot& snapshot, const std::vector<ManifestFile>& manifests) const;

 private:
  std::string new_location(std::string_view prefix, std::string_view suffix) const;

  Attempt attempt_;
  int64_t snapshot_id_;
  int64_t target_bytes_;
};

}  // namespace bergy
