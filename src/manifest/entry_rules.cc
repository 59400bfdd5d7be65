#include "manifest/entry_rules.h"

#include "base/text.h"

namespace bergy {

std::optional<std::string> defect_of(const DataFile& file) {
  // So that the totals of a table do not overflow. Old writers give -1 for an unknown count.
  constexpr int64_t kMostRows = int64_t{1} << 38;
  constexpr int64_t kMostBytes = int64_t{1} << 43;
  if (file.record_count < -1 || file.record_count > kMostRows) {
    return format_text("claims {} rows, and a file may have 0 to {}", file.record_count, kMostRows);
  }
  if (file.size_bytes < -1 || file.size_bytes > kMostBytes) {
    return format_text("claims {} bytes, and a file may have 0 to {}", file.size_bytes, kMostBytes);
  }
  if (file.content == FileContent::EqualityDeletes && file.equality_ids.empty()) {
    return "holds equality deletes, but names no columns to compare";
  }
  if (file.is_deletion_vector() &&
      (file.content != FileContent::PositionDeletes || !file.referenced_data_file ||
       !file.content_offset || !file.content_size_bytes)) {
    return "is a Puffin file, but not a deletion vector with a data file, an offset and a size";
  }
  return std::nullopt;
}

void clear_counts(ManifestFile& manifest) {
  manifest.added_files = manifest.existing_files = manifest.deleted_files = 0;
  manifest.added_rows = manifest.existing_rows = manifest.deleted_rows = 0;
}

void count_entry(ManifestFile& manifest, const ManifestEntry& entry) {
  const auto add = [&](std::optional<int32_t>& files, std::optional<int64_t>& rows) {
    files = files.value_or(0) + 1;
    rows = rows.value_or(0) + entry.file.record_count;
  };
  switch (entry.status) {
    case EntryStatus::Added: add(manifest.added_files, manifest.added_rows); break;
    case EntryStatus::Existing: add(manifest.existing_files, manifest.existing_rows); break;
    case EntryStatus::Deleted: add(manifest.deleted_files, manifest.deleted_rows); break;
  }
}

}  // namespace bergy
