#include "maintain/rewrite/manifests.h"

#include "base/version.h"
#include "commit/change_totals.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "plan/ordered_loop.h"

namespace bergy {
namespace {

// Manifests whose entries can share a manifest.
using Family = std::vector<ManifestFile>;

FileTally tally_of_manifests(std::span<const ManifestFile> manifests) {
  FileTally tally;
  for (const ManifestFile& manifest : manifests) tally += {1, manifest.length};
  return tally;
}

int64_t count_needed(const TableMetadata& table, const Family& family) {
  return (tally_of_manifests(family).bytes - 1) / target_manifest_bytes(table) + 1;
}

std::vector<Family> choose_families(const TableMetadata& table,
                                    const std::vector<ManifestFile>& manifests,
                                    const RewriteManifestsOptions& options) {
  std::map<std::pair<ManifestContent, int32_t>, Family> families;
  for (const ManifestFile& manifest : manifests) {
    if (manifest.may_have_live_files() &&
        manifest.spec_id == options.spec_id.value_or(manifest.spec_id)) {
      families[{manifest.content, manifest.spec_id}].push_back(manifest);
    }
  }
  std::vector<Family> chosen;
  for (auto& [key, family] : families) {
    const int64_t needed = count_needed(table, family);
    if (options.only_if_fragmented ? std::ssize(family) >= 2 * needed + 3
                                   : family.size() > 1 || needed > 1) {
      chosen.push_back(std::move(family));
    }
  }
  return chosen;
}

// Gives a family's entries in order of partition, in as many passes as memory asks for.
class Clustering {
 public:
  Clustering(const TableContext& table, const Family& family, const std::vector<std::string>& names)
      : table_(table), family_(family), ranges_(family.size()) {
    const std::vector<PartitionField>& fields = table.metadata->spec(family[0].spec_id).fields;
    for (const std::string& name : names) {
      const auto field = std::ranges::find(fields, name, &PartitionField::name);
      if (field != fields.end()) places_.push_back(field - fields.begin());
    }
    for (size_t i = 0; names.empty() && i < fields.size(); ++i) places_.push_back(i);
  }

  void give(const EntrySink& sink) {
    const std::map<Partition, int64_t> counts = survey();
    int64_t columns = 0;
    for_each_field(table_.metadata->schema().fields, [&](const Field&) { ++columns; });
    const auto entry_bytes =
        static_cast<int64_t>(2 * sizeof(ManifestEntry) + columns * sizeof(ColumnMetrics));
    const int64_t most_held = table_.runtime.memory_bytes / 3 / entry_bytes;
    for (auto first = counts.begin(), end = first; first != counts.end(); first = end) {
      int64_t held = (end++)->second;
      while (end != counts.end() && held + end->second <= most_held) held += (end++)->second;
      give_range(first->first, std::prev(end)->first, sink);
    }
  }

 private:
  Partition key_of(const DataFile& file) const {
    Partition key;
    for (const size_t place : places_) key.push_back(file.partition[place]);
    return key;
  }

  // Counts the entries of each key, and notes which keys each manifest spans.
  std::map<Partition, int64_t> survey() {
    std::map<Partition, int64_t> counts;
    std::mutex mutex;
    parallel_for(table_.runtime, family_.size(), [&](size_t i) {
      std::map<Partition, int64_t> own;
      read_manifest(table_, family_[i], {.metrics_for = kNoMetrics},
                    [&](ManifestEntry&& entry) { ++own[key_of(entry.file)]; });
      if (!own.empty()) ranges_[i] = {own.begin()->first, own.rbegin()->first};
      const std::scoped_lock lock(mutex);
      for (const auto& [key, count] : own) counts[key] += count;
    });
    return counts;
  }

  void give_range(const Partition& least, const Partition& greatest, const EntrySink& sink) const {
    constexpr size_t kMostWaiting = 4096;
    std::vector<std::vector<ManifestEntry>> parts(family_.size());
    std::map<Partition, std::vector<ManifestEntry>> later;
    const auto read = [&](size_t i) -> size_t {
      if (!ranges_[i] || ranges_[i]->second < least || greatest < ranges_[i]->first) return 0;
      read_manifest(table_, family_[i], {}, [&](ManifestEntry&& entry) {
        const Partition key = key_of(entry.file);
        if (!(key < least) && !(greatest < key)) parts[i].push_back(std::move(entry));
      });
      return parts[i].size();
    };
    // The first key need not wait, so it may have more entries than memory holds.
    ordered_loop(table_.runtime, family_.size(), kMostWaiting, read, [&](size_t i) {
      for (ManifestEntry& entry : std::exchange(parts[i], {})) {
        Partition key = key_of(entry.file);
        key == least ? sink(entry) : later[std::move(key)].push_back(std::move(entry));
      }
    });
    for (const auto& [key, entries] : later) std::ranges::for_each(entries, sink);
  }

  const TableContext& table_;
  const Family& family_;
  std::vector<size_t> places_;
  std::vector<std::optional<std::pair<Partition, Partition>>> ranges_;
};

// The commit's action. A retry keeps what was written, as long as what it replaces is still there.
class ManifestRewrite {
 public:
  ManifestRewrite(MaintainedTable& table, const RewriteManifestsOptions& options)
      : table_(table),
        options_(options),
        snapshot_id_(SnapshotProducer(table.context()).snapshot_id()) {}

  TableUpdates operator()(Attempt& attempt) {
    const TableMetadata& metadata = *attempt.table.metadata;
    const SnapshotPtr parent = metadata.head();
    std::vector<ManifestFile> listed;
    if (parent) listed = read_manifest_list(attempt.table, *parent);
    const ManifestFactory factory(attempt, snapshot_id_);
    if (format_version_ != metadata.format_version || !still_has_replaced(listed)) {
      rewrite(factory, listed);
    }
    if (replaced_.empty()) return {};

    std::vector<ManifestFile> manifests = written_;
    for (ManifestFile& manifest : listed) {
      if (manifest.may_have_live_files() && !replaced_.contains(manifest.path)) {
        manifests.push_back(std::move(manifest));
      }
    }
    Snapshot snapshot = describe(attempt.table, *parent, manifests.size() - written_.size());
    factory.write_list(snapshot, manifests);
    SnapshotRef ref = metadata.refs.find(kMainBranch)->second;
    ref.snapshot_id = snapshot_id_;
    return {update::AddSnapshot{std::make_shared<const Snapshot>(std::move(snapshot))},
            update::SetRef{std::string(kMainBranch), ref}};
  }

  RewriteResult result() const {
    RewriteResult result{.added = tally_of_manifests(written_)};
    for (const auto& [path, manifest] : replaced_) result.removed += {1, manifest.length};
    return result;
  }

 private:
  // A manifest that has been given row ids since is not the one that was read.
  bool still_has_replaced(const std::vector<ManifestFile>& listed) const {
    return std::ssize(replaced_) ==
           std::ranges::count_if(listed, [&](const ManifestFile& manifest) {
             const auto found = replaced_.find(manifest.path);
             return found != replaced_.end() && found->second.first_row_id == manifest.first_row_id;
           });
  }

  void rewrite(const ManifestFactory& factory, const std::vector<ManifestFile>& listed) {
    const TableContext& table = factory.table();
    format_version_ = table.metadata->format_version;
    replaced_.clear();
    written_.clear();
    const std::vector<Family> families = choose_families(*table.metadata, listed, options_);
    int64_t entries = 0;
    for (const ManifestFile& manifest : families | std::views::join) {
      replaced_.emplace(manifest.path, manifest);
      entries += int64_t{manifest.added_files.value_or(0)} + manifest.existing_files.value_or(0);
    }
    Stage stage(table_, "rewriting manifests", entries);
    for (const Family& family : families) {
      written_.append_range(
          factory.write(family[0].spec_id, family[0].content, [&](const EntrySink& sink) {
            Clustering(table, family, options_.sort_by).give([&](const ManifestEntry& entry) {
              table.runtime.cancellation->check();
              factory.carry(entry, sink);
              stage.advance();
            });
          }));
    }
  }

  Snapshot describe(const TableContext& table, const Snapshot& parent, size_t kept) const {
    const TableMetadata& metadata = *table.metadata;
    Properties summary = ChangeTotals().to_summary(&parent);
    summary.insert({{"manifests-created", std::to_string(written_.size())},
                    {"manifests-replaced", std::to_string(replaced_.size())},
                    {"manifests-kept", std::to_string(kept)},
                    {"engine-name", "bergy"},
                    {"engine-version", std::string(version())}});
    Snapshot snapshot{.id = snapshot_id_,
                      .operation = Operation::Replace,
                      .summary = Summary(summary),
                      .schema_id = metadata.current_schema_id};
    place_after(&parent, table, snapshot);
    return snapshot;
  }

  MaintainedTable& table_;
  const RewriteManifestsOptions& options_;
  int64_t snapshot_id_;
  int format_version_ = 0;
  std::map<std::string, ManifestFile> replaced_;
  std::vector<ManifestFile> written_;
};

}  // namespace

RewriteResult rewrite_manifests(MaintainedTable& table, const RewriteManifestsOptions& options,
                                bool dry_run) {
  const TableContext context = table.context();
  const TableMetadata& metadata = *context.metadata;
  const PartitionSpec& spec = metadata.spec(options.spec_id.value_or(metadata.default_spec_id));
  for (const std::string& name : options.sort_by) {
    if (!std::ranges::contains(spec.fields, name, &PartitionField::name)) {
      fail(ErrorKind::NotFound, "partition spec {} has no field '{}' to sort by", spec.id, name);
    }
  }
  if (!metadata.head()) return {};
  if (dry_run) {
    RewriteResult result;
    const auto listed = read_manifest_list(context, *metadata.head());
    for (const Family& family : choose_families(metadata, listed, options)) {
      result.removed += tally_of_manifests(family);
      result.added += {count_needed(metadata, family), tally_of_manifests(family).bytes};
    }
    return result;
  }
  ManifestRewrite rewrite(table, options);
  table.commit(std::ref(rewrite));
  return rewrite.result();
}

}  // namespace bergy
