#include "table/inspect/partition_totals.h"

#include <map>
#include <mutex>
#include <unordered_map>

#include "manifest/manifest_list.h"
#include "manifest/manifest_lookahead.h"
#include "manifest/manifest_reader.h"
#include "table/inspect/metadata_tables.h"
#include "table/inspect/rows.h"

namespace bergy::inspect {
namespace {

void count(const DataFile& file, PartitionTotals& totals) {
  switch (file.content) {
    case FileContent::Data:
      totals.records += file.record_count;
      totals.data_bytes += file.size_bytes;
      ++totals.data_files;
      break;
    case FileContent::PositionDeletes:
      totals.position_deletes += file.record_count;
      ++(file.is_deletion_vector() ? totals.vectors : totals.position_delete_files);
      break;
    case FileContent::EqualityDeletes:
      totals.equality_deletes += file.record_count;
      ++totals.equality_delete_files;
      break;
  }
}

}  // namespace

std::vector<PartitionTotals> total_partitions(const TableContext& table,
                                              const SnapshotPtr& snapshot, bool by_spec) {
  if (!snapshot) return {};
  const Type unified = table.metadata->unified_partition_type();
  // Snapshots can share a millisecond, and manifests are read in any order.
  std::unordered_map<int64_t, std::pair<int64_t, int64_t>> order;
  for (const SnapshotPtr& kept : table.metadata->snapshots) {
    order[kept->id] = {kept->timestamp_ms, kept->sequence_number};
  }

  std::map<std::pair<Partition, int32_t>, PartitionTotals> partitions;
  std::mutex mutex;
  const std::vector<ManifestFile> manifests = read_manifest_list(table, *snapshot);
  Lookahead lookahead = manifest_lookahead(table, manifests);
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    lookahead.reach(i);
    const auto entries = read_manifest(table, manifests[i], {.metrics_for = kNoMetrics});
    const std::scoped_lock lock(mutex);
    for (const ManifestEntry& entry : entries) {
      const DataFile& file = entry.file;
      Partition partition = table.metadata->unify_partition(unified, file.spec_id, file.partition);
      PartitionTotals& totals = partitions[{partition, by_spec ? file.spec_id : 0}];
      totals.partition = std::move(partition);
      count(file, totals);
      const auto committed = order.find(entry.snapshot_id);
      if (committed != order.end() &&
          (!totals.last_snapshot_id ||
           std::pair(committed->second, file.spec_id) >
               std::pair(order.at(*totals.last_snapshot_id), totals.spec_id))) {
        totals.last_updated_ms = committed->second.first;
        totals.last_snapshot_id = entry.snapshot_id;
        totals.spec_id = file.spec_id;
      } else if (!totals.last_updated_ms) {
        totals.spec_id = std::max(totals.spec_id, file.spec_id);
      }
    }
  });
  std::vector<PartitionTotals> sorted;
  sorted.reserve(partitions.size());
  for (auto& [key, totals] : partitions) sorted.push_back(std::move(totals));
  return sorted;
}

BatchReader partitions(const Subject& subject) {
  using enum TypeKind;
  const Type unified = subject.table.metadata->unified_partition_type();
  std::vector<Field> columns{required("partition", unified),
                             required("spec_id", Int),
                             required("record_count", Long),
                             required("file_count", Int),
                             required("total_data_file_size_in_bytes", Long),
                             required("position_delete_record_count", Long),
                             required("position_delete_file_count", Int),
                             required("equality_delete_record_count", Long),
                             required("equality_delete_file_count", Int),
                             optional("last_updated_at", TimestampTz),
                             optional("last_updated_snapshot_id", Long)};
  // A table that was never partitioned shows neither a partition nor a spec.
  const int hidden = unified.fields.empty() ? 2 : 0;
  columns.erase(columns.begin(), columns.begin() + hidden);

  Rows rows;
  for (const PartitionTotals& p : total_partitions(subject.table, subject.snapshot, false)) {
    const Row row{p.partition,
                  cell(p.spec_id),
                  p.records,
                  p.data_files,
                  p.data_bytes,
                  p.position_deletes,
                  p.position_delete_files + p.vectors,
                  p.equality_deletes,
                  p.equality_delete_files,
                  time_cell(p.last_updated_ms),
                  cell(p.last_snapshot_id)};
    rows.emplace_back(row.begin() + hidden, row.end());
  }
  return stream_rows(std::move(columns), std::move(rows));
}

}  // namespace bergy::inspect
