#include <unordered_map>
#include <unordered_set>

#include "table/inspect/metadata_tables.h"
#include "table/inspect/rows.h"

namespace bergy::inspect {
namespace {

using enum TypeKind;

// Null for a snapshot that has expired.
class SnapshotsById {
 public:
  explicit SnapshotsById(const TableMetadata& table) {
    for (const SnapshotPtr& snapshot : table.snapshots) snapshots_[snapshot->id] = snapshot.get();
  }
  const Snapshot* operator[](int64_t id) const {
    const auto found = snapshots_.find(id);
    return found != snapshots_.end() ? found->second : nullptr;
  }

 private:
  std::unordered_map<int64_t, const Snapshot*> snapshots_;
};

}  // namespace

BatchReader snapshots(const Subject& subject) {
  Rows rows;
  for (const SnapshotPtr& snapshot : subject.table.metadata->snapshots) {
    Row summary;
    for (const auto& [key, value] : snapshot->summary.to_properties()) {
      summary.insert(summary.end(), {key, value});
    }
    const auto& operation = snapshot->operation;
    rows.push_back({time_cell(snapshot->timestamp_ms), snapshot->id, cell(snapshot->parent_id),
                    operation ? Value(std::string(to_string(*operation))) : Value(),
                    snapshot->manifest_list.empty() ? Value() : Value(snapshot->manifest_list),
                    operation ? Value(std::move(summary)) : Value()});
  }
  return stream_rows(
      {required("committed_at", TimestampTz), required("snapshot_id", Long),
       optional("parent_id", Long), optional("operation", String),
       optional("manifest_list", String), optional("summary", map_type({String}, {String}, true))},
      std::move(rows));
}

BatchReader history(const Subject& subject) {
  const TableMetadata& table = *subject.table.metadata;
  const SnapshotsById snapshots(table);
  std::unordered_set<int64_t> ancestors;
  for (const SnapshotPtr& snapshot : table.ancestors(table.head())) ancestors.insert(snapshot->id);

  Rows rows;
  for (const SnapshotLogEntry& entry : table.snapshot_log) {
    const Snapshot* snapshot = snapshots[entry.snapshot_id];
    rows.push_back({time_cell(entry.timestamp_ms), entry.snapshot_id,
                    snapshot != nullptr ? cell(snapshot->parent_id) : Value(),
                    ancestors.contains(entry.snapshot_id)});
  }
  return stream_rows({required("made_current_at", TimestampTz), required("snapshot_id", Long),
                      optional("parent_id", Long), required("is_current_ancestor", Boolean)},
                     std::move(rows));
}

BatchReader refs(const Subject& subject) {
  Rows rows;
  for (const auto& [name, ref] : subject.table.metadata->refs) {
    rows.push_back({name, std::string(ref.kind == RefKind::Branch ? "BRANCH" : "TAG"),
                    ref.snapshot_id, cell(ref.retention.max_ref_age_ms),
                    cell(ref.retention.min_snapshots_to_keep),
                    cell(ref.retention.max_snapshot_age_ms)});
  }
  return stream_rows(
      {required("name", String), required("type", String), required("snapshot_id", Long),
       optional("max_reference_age_in_ms", Long), optional("min_snapshots_to_keep", Int),
       optional("max_snapshot_age_in_ms", Long)},
      std::move(rows));
}

BatchReader metadata_log_entries(const Subject& subject) {
  const TableMetadata& table = *subject.table.metadata;
  const SnapshotsById snapshots(table);
  std::vector<MetadataLogEntry> log = table.metadata_log;
  log.push_back({table.last_updated_ms, subject.metadata_location});

  Rows rows;
  for (const MetadataLogEntry& entry : log) {
    const Snapshot* latest = nullptr;
    for (const SnapshotLogEntry& made_current : table.snapshot_log) {
      if (made_current.timestamp_ms > entry.timestamp_ms) continue;
      latest = snapshots[made_current.snapshot_id];
    }
    Row& row = rows.emplace_back(Row{time_cell(entry.timestamp_ms), entry.file});
    if (latest != nullptr) {
      row.insert(row.end(), {latest->id, cell(latest->schema_id), latest->sequence_number});
    }
    row.resize(5);
  }
  return stream_rows({required("timestamp", TimestampTz), required("file", String),
                      optional("latest_snapshot_id", Long), optional("latest_schema_id", Int),
                      optional("latest_sequence_number", Long)},
                     std::move(rows));
}

}  // namespace bergy::inspect
