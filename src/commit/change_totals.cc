#include "commit/change_totals.h"

namespace bergy {

void ChangeTotals::count(const DataFile& file, Counts& counts) {
  partitions_.emplace(file.spec_id, file.partition);
  counts.bytes += file.is_deletion_vector() ? file.content_size_bytes.value_or(0) : file.size_bytes;
  switch (file.content) {
    case FileContent::Data:
      ++counts.data_files;
      counts.records += file.record_count;
      break;
    case FileContent::PositionDeletes:
      ++counts.delete_files;
      ++(file.is_deletion_vector() ? counts.vectors : counts.position_delete_files);
      counts.position_deletes += file.record_count;
      break;
    case FileContent::EqualityDeletes:
      ++counts.delete_files;
      ++counts.equality_delete_files;
      counts.equality_deletes += file.record_count;
      break;
  }
}

Operation ChangeTotals::operation() const {
  if (removed_.data_files + removed_.delete_files + added_.delete_files == 0) {
    return Operation::Append;
  }
  return added_.data_files == 0 ? Operation::Delete : Operation::Overwrite;
}

Properties ChangeTotals::to_summary(const Snapshot* parent) const {
  Properties summary;
  const auto report = [&](int64_t Counts::* figure, const std::string& name,
                          const std::string& removal, bool has_total) {
    if (added_.*figure != 0) summary["added-" + name] = std::to_string(added_.*figure);
    if (removed_.*figure != 0) summary[removal + "-" + name] = std::to_string(removed_.*figure);
    if (!has_total) return;
    const auto before = parent != nullptr ? parent->summary.count("total-" + name) : 0;
    if (!before) return;
    int64_t total = 0;
    if (__builtin_add_overflow(*before, added_.*figure - removed_.*figure, &total)) return;
    if (total >= 0) summary["total-" + name] = std::to_string(total);
  };
  report(&Counts::data_files, "data-files", "deleted", true);
  report(&Counts::records, "records", "deleted", true);
  report(&Counts::bytes, "files-size", "removed", true);
  report(&Counts::delete_files, "delete-files", "removed", true);
  report(&Counts::position_deletes, "position-deletes", "removed", true);
  report(&Counts::equality_deletes, "equality-deletes", "removed", true);
  report(&Counts::position_delete_files, "position-delete-files", "removed", false);
  report(&Counts::equality_delete_files, "equality-delete-files", "removed", false);
  report(&Counts::vectors, "dvs", "removed", false);
  summary["changed-partition-count"] = std::to_string(partitions_.size());
  return summary;
}

}  // namespace bergy
