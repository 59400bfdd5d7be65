#include "plan/commit_files.h"

#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"

namespace bergy {

CommitFiles files_of_commit(const TableContext& table, const Snapshot& snapshot,
                            const CommitFilesRequest& request) {
  const auto wanted_of = [&](int64_t added, int64_t removed) {
    return (request.only == EntryStatus::Deleted ? 0 : added) +
           (request.only == EntryStatus::Added ? 0 : removed);
  };
  const EntrySelection selection{.include_deleted = true, .metrics_for = std::vector<int32_t>()};
  CommitFiles files;
  const auto passed = [&] { return wanted_of(files.added, files.removed); };
  const auto is_full = [&] { return std::ssize(files.page) >= request.limit; };

  for (const ManifestFile& manifest : read_manifest_list(table, snapshot)) {
    if (!was_written_by(snapshot, manifest)) continue;
    if (manifest.added_files && manifest.deleted_files) {
      const int64_t wanted = wanted_of(*manifest.added_files, *manifest.deleted_files);
      if (wanted == 0 || is_full() || passed() + wanted <= request.offset) {
        files.added += *manifest.added_files;
        files.removed += *manifest.deleted_files;
        continue;
      }
    }
    read_manifest(table, manifest, selection, [&](ManifestEntry&& entry) {
      if (!was_changed_by(snapshot, entry)) return;
      const bool is_on_page = passed() >= request.offset && !is_full() &&
                              request.only.value_or(entry.status) == entry.status;
      ++(entry.status == EntryStatus::Added ? files.added : files.removed);
      if (is_on_page) files.page.push_back(std::move(entry));
    });
  }
  files.wanted = passed();
  return files;
}

}  // namespace bergy
