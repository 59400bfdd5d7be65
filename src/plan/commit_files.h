#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/manifest_file.h"
#include "manifest/table_context.h"

// What a snapshot's own commit did.
namespace bergy {

inline bool was_written_by(const Snapshot& snapshot, const ManifestFile& manifest) {
  return manifest.added_snapshot_id == snapshot.id;
}
// Whether it added or removed the entry's file.
inline bool was_changed_by(const Snapshot& snapshot, const ManifestEntry& entry) {
  return entry.status != EntryStatus::Existing && entry.snapshot_id == snapshot.id;
}

struct CommitFilesRequest {
  std::optional<EntryStatus> only;  // `Added` or `Deleted`; by default both.
  int64_t offset = 0;
  int64_t limit = 0;
};

struct CommitFiles {
  std::vector<ManifestEntry> page;  // Without metrics.
  // Of the whole commit.
  int64_t added = 0;
  int64_t removed = 0;
  int64_t wanted = 0;  // On all pages.
};

// A page of the files that it added and removed. Where the list has counts, only that page's
// manifests are opened.
CommitFiles files_of_commit(const TableContext& table, const Snapshot& snapshot,
                            const CommitFilesRequest& request);

}  // namespace bergy
