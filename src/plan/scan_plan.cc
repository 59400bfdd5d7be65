#include "plan/scan_plan.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_lookahead.h"
#include "manifest/manifest_reader.h"
#include "plan/bounds_cache.h"
#include "plan/delete_index.h"
#include "plan/ordered_loop.h"
#include "plan/pruning.h"

namespace bergy {
namespace {

// How many tasks may be decoded ahead of the visitor, beside the manifests being read.
constexpr size_t kMaxWaitingTasks = 4096;

struct ManifestPlan {
  std::vector<ScanTask> tasks;
  int64_t skipped = 0;
};

void refuse_encrypted(const TableMetadata& table) {
  if (table.properties.contains("encryption.key-id")) {
    fail(ErrorKind::Unsupported, "the table is encrypted, and Bergy does not decrypt tables");
  }
}

void refuse_second_vector(const ScanTask& task) {
  const auto is_vector = [](const auto& file) { return file->is_deletion_vector(); };
  if (std::ranges::count_if(task.deletes, is_vector) > 1) {
    fail(ErrorKind::Corrupt, "the data file {} has more than one deletion vector", task.file.path);
  }
}

DeleteIndex index_deletes(const TableContext& table, std::span<const ManifestFile> manifests,
                          const Filter& filter) {
  const EntrySelection selection{.filter = filter};
  std::vector<std::vector<ManifestEntry>> parts(manifests.size());
  Lookahead lookahead = manifest_lookahead(table, manifests);
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    parts[i] = read_manifest(table, manifests[i], selection);
  });
  std::vector<ManifestEntry> entries;
  for (std::vector<ManifestEntry>& part : parts) {
    std::ranges::move(std::exchange(part, {}), std::back_inserter(entries));
  }
  return {*table.metadata, std::move(entries)};
}

// Planning needs the metrics of the filter's and the deletes' columns, whatever the tasks carry.
EntrySelection data_selection(const PlanRequest& request, const DeleteIndex& deletes) {
  EntrySelection selection{.filter = request.filter, .metrics_for = request.metrics_for};
  if (selection.metrics_for) {
    selection.metrics_for->append_range(field_ids_of(request.filter));
    selection.metrics_for->append_range(deletes.equality_field_ids());
  }
  return selection;
}

void keep_metrics(DataFile& file, std::span<const int32_t> field_ids) {
  const auto unwanted = [&](const ColumnMetrics& column) {
    return !std::ranges::contains(field_ids, column.field_id);
  };
  if (std::erase_if(file.metrics, unwanted) != 0) file.metrics.shrink_to_fit();
}

ManifestPlan plan_manifest(const TableContext& table, const ManifestFile& manifest,
                           const PlanRequest& request, const EntrySelection& selection,
                           const DeleteIndex& deletes) {
  const MatchProof proof(request.filter, table.metadata->spec(manifest.spec_id));
  ManifestPlan plan;
  std::vector<ColumnBounds> columns = BoundsCache::columns_of(request.filter);
  plan.skipped = read_manifest(table, manifest, selection, columns, [&](ManifestEntry&& entry) {
    ScanTask& task =
        plan.tasks.emplace_back(std::move(entry.file), entry.sequence_number.value_or(0));
    task.deletes = deletes.deletes_for(task.file, task.sequence_number);
    refuse_second_vector(task);
    task.all_rows_match = proof.holds_for(task.file);
    if (request.metrics_for) keep_metrics(task.file, *request.metrics_for);
  });
  BoundsCache::of_process().remember(table, manifest, std::move(columns));
  return plan;
}

struct SelectedManifests {
  std::vector<ManifestFile> data;
  std::vector<ManifestFile> deletes;
};

SelectedManifests select_manifests(const TableContext& table, const PlanRequest& request,
                                   PlanSummary& summary) {
  std::vector<ManifestFile> listed = read_manifest_list(table, *request.snapshot);
  const std::vector<bool> is_read = manifests_to_read(*table.metadata, listed, request.filter);
  SelectedManifests selected;
  for (size_t i = 0; i < listed.size(); ++i) {
    ManifestFile& manifest = listed[i];
    const bool is_data = manifest.content == ManifestContent::Data;
    if (is_read[i]) {
      (is_data ? selected.data : selected.deletes).push_back(std::move(manifest));
    } else if (is_data) {
      summary.files_skipped +=
          int64_t{manifest.added_files.value_or(0)} + manifest.existing_files.value_or(0);
    }
  }
  summary.manifests_read = std::ssize(selected.data) + std::ssize(selected.deletes);
  summary.manifests_skipped = std::ssize(listed) - summary.manifests_read;
  return selected;
}

// Such a manifest still counts as read, so that a summary does not depend on earlier scans.
void drop_known_misses(const TableContext& table, const Filter& filter,
                       std::vector<ManifestFile>& manifests, PlanSummary& summary) {
  const std::vector<ColumnBounds> columns = BoundsCache::columns_of(filter);
  if (columns.empty()) return;
  std::erase_if(manifests, [&](const ManifestFile& manifest) {
    const std::optional<int64_t> files =
        BoundsCache::of_process().count_if_none_match(table, manifest, filter, columns);
    summary.files_skipped += files.value_or(0);
    return files.has_value();
  });
}

}  // namespace

PlanSummary plan_scan(const TableContext& table, const PlanRequest& request,
                      const std::function<void(ScanTask&&)>& visit) {
  refuse_encrypted(*table.metadata);
  PlanSummary summary;
  if (request.snapshot == nullptr) return summary;
  SelectedManifests manifests = select_manifests(table, request, summary);
  drop_known_misses(table, request.filter, manifests.data, summary);
  if (manifests.data.empty()) return summary;
  Lookahead lookahead = manifest_lookahead(table, manifests.data);
  // The data manifests travel while the delete manifests are read.
  lookahead.reach(0);
  const DeleteIndex deletes =
      index_deletes(table, manifests.deletes, request.for_whole_files ? Filter{} : request.filter);
  const EntrySelection selection = data_selection(request, deletes);

  std::vector<ManifestPlan> plans(manifests.data.size());
  std::unordered_set<const DataFile*> used_deletes;
  const auto produce = [&](size_t i) {
    lookahead.reach(i);
    plans[i] = plan_manifest(table, manifests.data[i], request, selection, deletes);
    return plans[i].tasks.size();
  };
  const auto consume = [&](size_t i) {
    ManifestPlan plan = std::move(plans[i]);
    summary.files_skipped += plan.skipped;
    for (ScanTask& task : plan.tasks) {
      ++summary.files;
      summary.records += task.file.record_count;
      summary.bytes += task.file.size_bytes;
      for (const auto& file : task.deletes) used_deletes.insert(file.get());
      visit(std::move(task));
    }
  };
  ordered_loop(table.runtime, plans.size(), kMaxWaitingTasks, produce, consume);
  summary.delete_files = std::ssize(used_deletes);
  return summary;
}

std::vector<ScanTask> plan_scan(const TableContext& table, const PlanRequest& request) {
  std::vector<ScanTask> tasks;
  plan_scan(table, request, [&](ScanTask&& task) { tasks.push_back(std::move(task)); });
  return tasks;
}

}  // namespace bergy
