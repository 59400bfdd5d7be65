#include "commit/file_removal.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <unordered_set>

#include "base/error.h"
#include "expr/one_of.h"
#include "io/prefetch.h"
#include "manifest/manifest_reader.h"

namespace bergy {
namespace {

// Vectors share a Puffin file, so a path alone does not tell them apart.
std::string identity_of(const DataFile& file) {
  return file.is_deletion_vector()
             ? format_text("{}@{}", file.path, file.content_offset.value_or(0))
             : file.path;
}

// For each spec among the files that must be found, a filter that all their partitions pass.
std::map<int32_t, Filter> partition_filters(const TableMetadata& table,
                                            const SnapshotChange& change) {
  std::map<int32_t, std::vector<std::set<Value>>> values;
  for (const auto* files : {&change.removed, &change.targets}) {
    for (const DataFile& file : *files) {
      auto& fields = values[file.spec_id];
      fields.resize(table.spec(file.spec_id).fields.size());
      for (size_t i = 0; i < std::min(fields.size(), file.partition.size()); ++i) {
        fields[i].insert(file.partition[i]);
      }
    }
  }
  std::map<int32_t, Filter> filters;
  for (const auto& [spec_id, fields] : values) {
    const Type type = table.partition_type(table.spec(spec_id));
    std::vector<Filter> tests;
    for (size_t i = 0; i < fields.size(); ++i) {
      tests.push_back(one_of(type.fields[i].id, type.fields[i].type, fields[i]));
    }
    filters[spec_id] = all_of(std::move(tests));
  }
  return filters;
}

class FileRemoval {
 public:
  FileRemoval(const ManifestFactory& factory, const SnapshotChange& change, ChangeTotals& totals)
      : factory_(factory),
        change_(change),
        totals_(totals),
        filters_(partition_filters(*factory.table().metadata, change)) {
    for (const DataFile& file : change.removed) removed_.insert(identity_of(file));
    missing_ = removed_;
    for (const DataFile& file : change.targets) missing_.insert(file.path);
  }

  std::vector<ManifestFile> run(std::vector<ManifestFile> manifests) {
    manifests = rewrite_all(manifests, ManifestContent::Data);
    if (std::ranges::contains(change_.removed, FileContent::Data, &DataFile::content)) {
      oldest_data_ = oldest_data_in(manifests);
    }
    manifests = rewrite_all(manifests, ManifestContent::Deletes);
    if (!missing_.empty()) {
      throw Error(ErrorKind::Conflict,
                  format_text("'{}' is no longer in the table", *missing_.begin()),
                  {.hint = "Nothing was committed. Run the change again on the latest version."});
    }
    return manifests;
  }

 private:
  int64_t oldest_data_in(const std::vector<ManifestFile>& manifests) const {
    int64_t oldest = change_.sequence_number.value_or(std::numeric_limits<int64_t>::max());
    for (const ManifestFile& manifest : manifests) {
      if (manifest.content == ManifestContent::Data && manifest.may_have_live_files()) {
        oldest = std::min(oldest, manifest.min_sequence_number);
      }
    }
    return oldest;
  }

  bool goes(const ManifestEntry& entry) const {
    const DataFile& file = entry.file;
    if (removed_.contains(identity_of(file))) return true;
    if (file.content == FileContent::Data) return false;
    return entry.sequence_number.value_or(0) < oldest_data_ ||
           (file.referenced_data_file && removed_.contains(*file.referenced_data_file));
  }

  // The entries that may go, without the metrics, which cost the most to decode. Nothing if the
  // manifest can have none.
  std::optional<EntrySelection> suspects_in(const ManifestFile& manifest) const {
    EntrySelection selection{.metrics_for = kNoMetrics};
    if (manifest.content == ManifestContent::Data || manifest.min_sequence_number >= oldest_data_) {
      const auto filter = filters_.find(manifest.spec_id);
      if (filter == filters_.end()) return std::nullopt;
      selection.partition_filter = filter->second;
      if (!might_hold(*factory_.table().metadata, manifest, selection)) return std::nullopt;
    }
    return selection;
  }

  bool needs_rewrite(const ManifestFile& manifest, const EntrySelection& selection) {
    bool needed = false;
    read_manifest(factory_.table(), manifest, selection, [&](ManifestEntry&& entry) {
      needed = needed || goes(entry);
      const std::scoped_lock lock(mutex_);
      missing_.erase(identity_of(entry.file));
    });
    return needed;
  }

  std::vector<ManifestFile> rewrite(const ManifestFile& manifest) {
    return factory_.write(manifest.spec_id, manifest.content, [&](const EntrySink& sink) {
      read_manifest(factory_.table(), manifest, {}, [&](ManifestEntry&& entry) {
        if (goes(entry)) {
          entry.status = EntryStatus::Deleted;
          entry.snapshot_id = factory_.snapshot_id();
          const std::scoped_lock lock(mutex_);
          totals_.remove(entry.file);
        }
        factory_.carry(std::move(entry), sink);
      });
    });
  }

  std::vector<ManifestFile> rewrite_all(const std::vector<ManifestFile>& manifests,
                                        ManifestContent content) {
    std::vector<std::vector<ManifestFile>> replacements;
    std::vector<std::pair<size_t, EntrySelection>> suspects;
    for (const ManifestFile& manifest : manifests) {
      if (auto selection = manifest.content == content ? suspects_in(manifest) : std::nullopt) {
        suspects.emplace_back(replacements.size(), *std::move(selection));
      }
      replacements.push_back({manifest});
    }
    Lookahead lookahead(suspects.size(), [&](size_t n) {
      const ManifestFile& manifest = manifests[suspects[n].first];
      factory_.table().io->prefetch(manifest.path, manifest.length);
    });
    parallel_for(factory_.table().runtime, suspects.size(), [&](size_t n) {
      lookahead.reach(n);
      const auto& [i, selection] = suspects[n];
      if (needs_rewrite(manifests[i], selection)) replacements[i] = rewrite(manifests[i]);
    });
    std::vector<ManifestFile> result;
    for (auto& replacement : replacements)
      std::ranges::move(replacement, std::back_inserter(result));
    return result;
  }

  const ManifestFactory& factory_;
  const SnapshotChange& change_;
  ChangeTotals& totals_;
  std::map<int32_t, Filter> filters_;
  std::unordered_set<std::string> removed_;
  // Deletes from before the oldest remaining data file apply to nothing.
  int64_t oldest_data_ = 0;
  std::mutex mutex_;
  std::unordered_set<std::string> missing_;
};

}  // namespace

std::vector<ManifestFile> remove_files(const ManifestFactory& factory,
                                       std::vector<ManifestFile> manifests,
                                       const SnapshotChange& change, ChangeTotals& totals) {
  if (change.removed.empty() && change.targets.empty()) return manifests;
  return FileRemoval(factory, change, totals).run(std::move(manifests));
}

}  // namespace bergy
