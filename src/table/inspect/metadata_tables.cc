#include "table/inspect/metadata_tables.h"

namespace bergy::inspect {
namespace {

using Reader = std::function<BatchReader(const Subject&)>;

const std::vector<std::pair<std::string, Reader>>& readers() {
  static const std::vector<std::pair<std::string, Reader>> all = {
      {"snapshots", snapshots},
      {"history", history},
      {"refs", refs},
      {"metadata_log_entries", metadata_log_entries},
      {"manifests", std::bind_back(manifests, Reach::Snapshot)},
      {"entries", std::bind_back(entries, Reach::Snapshot)},
      {"files", std::bind_back(files, Reach::Snapshot, Contents::Both)},
      {"data_files", std::bind_back(files, Reach::Snapshot, Contents::Data)},
      {"delete_files", std::bind_back(files, Reach::Snapshot, Contents::Deletes)},
      {"position_deletes", position_deletes},
      {"partitions", partitions},
      {"all_manifests", std::bind_back(manifests, Reach::All)},
      {"all_entries", std::bind_back(entries, Reach::All)},
      {"all_files", std::bind_back(files, Reach::All, Contents::Both)},
      {"all_data_files", std::bind_back(files, Reach::All, Contents::Data)},
      {"all_delete_files", std::bind_back(files, Reach::All, Contents::Deletes)},
  };
  return all;
}

}  // namespace

const std::vector<std::string>& names() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> known;
    for (const auto& [name, reader] : readers()) known.push_back(name);
    return known;
  }();
  return all;
}

BatchReader read(const Subject& subject, std::string_view name) {
  for (const auto& [known, reader] : readers()) {
    if (equals_ignoring_case(known, name)) return reader(subject);
  }
  throw Error(ErrorKind::NotFound, format_text("there is no metadata table '{}'", name),
              {.hint = suggest_nearest(name, names())});
}

std::vector<SnapshotPtr> snapshots_in(const Subject& subject, Reach reach) {
  if (reach == Reach::All) return subject.table.metadata->snapshots;
  if (!subject.snapshot) return {};
  return {subject.snapshot};
}

}  // namespace bergy::inspect
