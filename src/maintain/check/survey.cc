#include "maintain/check/survey.h"

#include "maintain/check/rules.h"
#include "maintain/clean/reach.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "manifest/puffin.h"

namespace bergy {

Survey::Survey(MaintainedTable& table, bool deep) : table_(table.context()), deep_(deep) {
  const TableMetadata& metadata = *table_.metadata;
  for (const std::string& breach : breaches_of_metadata(metadata)) {
    note(Damage::Kind::Invalid, FileRole::Metadata, table.version().metadata_location, breach);
  }
  const std::vector<ManifestFile> manifests = look_at_lists();
  Stage stage(table, "checking manifests and their files", std::ssize(manifests));
  parallel_for(table_.runtime, manifests.size(),
               [&](size_t i) { look_at_manifest(manifests[i], stage); });
  for (const StatisticsFile& file : metadata.statistics) {
    if (look_at(FileRole::Statistics, file.path, file.size_bytes) && deep_) {
      attempt(FileRole::Statistics, file.path, [&] { read_puffin_footer(*table_.io, file.path); });
    }
  }
  for (const PartitionStatisticsFile& file : metadata.partition_statistics) {
    look_at(FileRole::Statistics, file.path, file.size_bytes);
  }
  const SnapshotPtr current = metadata.head();
  if (!current) return;
  look_at_current_files(*current);
  for (const std::string& file : damage_in(*current)) damage_.at(file).in_current_snapshot = true;
}

std::vector<Damage> Survey::damage() const {
  return std::ranges::to<std::vector>(damage_ | std::views::values);
}

std::set<std::string> Survey::damage_in(const Snapshot& snapshot) {
  std::set<std::string> files;
  if (damage_.empty()) return files;
  for (const std::string& path : snapshot.manifests) {
    if (damage_.contains(path)) return {path};
  }
  std::vector<ManifestFile> manifests;
  if (!damage_.contains(snapshot.manifest_list)) {
    attempt(FileRole::ManifestList, snapshot.manifest_list,
            [&] { manifests = read_manifest_list(table_, snapshot); });
  }
  if (damage_.contains(snapshot.manifest_list)) files.insert(snapshot.manifest_list);
  for (const ManifestFile& manifest : manifests) {
    const auto [known, is_new] = damage_by_manifest_.try_emplace(manifest.path);
    if (is_new) {
      attempt(FileRole::Manifest, manifest.path, [&] {
        read_manifest(table_, manifest, {.metrics_for = kNoMetrics}, [&](ManifestEntry&& entry) {
          if (damage_.contains(entry.file.path)) known->second.push_back(entry.file.path);
        });
      });
    }
    if (damage_.contains(manifest.path)) files.insert(manifest.path);
    files.insert_range(known->second);
  }
  return files;
}

void Survey::note(Damage::Kind kind, FileRole role, const std::string& file,
                  const std::string& detail) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = damage_.try_emplace(file, kind, role, file, detail);
  // What follows from a file that is lost or cut short is no news.
  if (!is_new && known->second.kind == Damage::Kind::Invalid &&
      !known->second.detail.contains(detail)) {
    known->second.detail += "; " + detail;
  }
}

bool Survey::attempt(FileRole role, const std::string& file, const std::function<void()>& look) {
  try {
    look();
    return true;
  } catch (const Error& error) {
    const ErrorKind kind = error.kind();
    if (kind == ErrorKind::Cancelled || kind == ErrorKind::Unsupported) throw;
    if (kind == ErrorKind::Io || kind == ErrorKind::Forbidden ||
        kind == ErrorKind::Unauthenticated) {
      note(Damage::Kind::Unreadable, role, file, error.message());
    } else if (kind == ErrorKind::NotFound && !table_.io->exists(file)) {
      note(Damage::Kind::Missing, role, file, "it is not there");
    } else {
      note(Damage::Kind::Invalid, role, file, error.message());
    }
    return false;
  }
}

bool Survey::look_at(FileRole role, const std::string& file, std::optional<int64_t> size_bytes) {
  int64_t found = 0;
  const bool is_there =
      attempt(role, file, [&] { found = table_.io->open(file, size_bytes)->size(); });
  const bool fits = found == size_bytes.value_or(found);
  if (is_there && !fits) {
    note(Damage::Kind::WrongSize, role, file,
         format_text("it has {} bytes, but {} are recorded", found, *size_bytes));
  }
  const std::scoped_lock lock(mutex_);
  checked_ += {1, found};
  return is_there && fits;
}

bool Survey::is_first_sight(std::string_view identity) {
  const std::scoped_lock lock(mutex_);
  return seen_.insert(std::hash<std::string_view>()(identity)).second;
}

std::vector<ManifestFile> Survey::look_at_lists() {
  const std::vector<SnapshotPtr>& snapshots = table_.metadata->snapshots;
  std::vector<ManifestFile> manifests;
  parallel_for(table_.runtime, snapshots.size(), [&](size_t i) {
    const Snapshot& snapshot = *snapshots[i];
    // Version 1 may list its manifests in the snapshot itself.
    for (const std::string& path : snapshot.manifests) {
      if (!attempt(FileRole::Manifest, path, [&] { table_.io->open(path, std::nullopt)->size(); }))
        return;
    }
    const std::string& list = snapshot.manifest_list;
    if (!list.empty() && !look_at(FileRole::ManifestList, list, std::nullopt)) return;
    attempt(FileRole::ManifestList, list, [&] {
      for (ManifestFile& manifest : read_manifest_list(table_, snapshot)) {
        if (!is_first_sight(manifest.path)) continue;
        const std::scoped_lock lock(mutex_);
        manifests.push_back(std::move(manifest));
      }
    });
  });
  return manifests;
}

void Survey::look_at_manifest(const ManifestFile& manifest, Stage& stage) {
  look_at(FileRole::Manifest, manifest.path, manifest.length);
  EntrySelection selection{.include_deleted = true};
  if (!deep_) selection.metrics_for = kNoMetrics;
  std::vector<ManifestEntry> entries;
  if (attempt(FileRole::Manifest, manifest.path,
              [&] { entries = read_manifest(table_, manifest, selection); })) {
    for (const std::string& breach : breaches_of_manifest(*table_.metadata, manifest, entries)) {
      note(Damage::Kind::Invalid, FileRole::Manifest, manifest.path, breach);
    }
  }
  parallel_for(table_.runtime, entries.size(), [&](size_t i) {
    if (entries[i].status != EntryStatus::Deleted) look_at_content(entries[i].file);
  });
  stage.advance();
}

void Survey::look_at_content(const DataFile& file) {
  const FileRole role = role_of(file.content);
  const bool is_new = is_first_sight(file.path);
  if (is_new && !look_at(role, file.path, file.size_bytes)) return;
  if (!deep_) return;
  // Vectors share a file.
  if (file.content_offset ? !is_first_sight(format_text("{}@{}", file.path, *file.content_offset))
                          : !is_new)
    return;
  attempt(role, file.path, [&] {
    for (const std::string& breach : breaches_of_content(table_, file)) {
      note(Damage::Kind::Invalid, role, file.path, breach);
    }
  });
}

void Survey::look_at_current_files(const Snapshot& current) {
  std::unordered_set<std::string> data_files;
  std::unordered_set<std::string> files_with_vector;
  const auto visit = [&](ManifestEntry&& entry) {
    const DataFile& file = entry.file;
    if (file.is_deletion_vector() &&
        !files_with_vector.insert(file.referenced_data_file.value_or("")).second) {
      note(Damage::Kind::Invalid, FileRole::PositionDeletes, file.path,
           "it holds a second deletion vector for one data file");
    }
    if (file.content != FileContent::Data) return;
    const auto known = damage_.find(file.path);
    if (!data_files.insert(file.path).second) {
      note(Damage::Kind::Invalid, FileRole::Data, file.path, "the current snapshot lists it twice");
    } else if (known != damage_.end() && known->second.kind == Damage::Kind::Missing) {
      missing_data_files_.push_back(file);
    }
  };
  if (std::ranges::any_of(current.manifests,
                          [&](const auto& path) { return damage_.contains(path); }))
    return;
  attempt(FileRole::ManifestList, current.manifest_list, [&] {
    for (const ManifestFile& manifest : read_manifest_list(table_, current)) {
      attempt(FileRole::Manifest, manifest.path,
              [&] { read_manifest(table_, manifest, {.metrics_for = kNoMetrics}, visit); });
    }
  });
}

}  // namespace bergy
