#include "format/table_update.h"

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "format/fresh_id.h"

namespace bergy {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::InvalidArgument;

bool same_definition(const Schema& a, const Schema& b) {
  return a.fields == b.fields &&
         std::ranges::is_permutation(a.identifier_field_ids, b.identifier_field_ids);
}

// Field ids do not count: the same fields make the same spec.
bool same_definition(const PartitionSpec& a, const PartitionSpec& b) {
  return std::ranges::equal(a.fields, b.fields, [](PartitionField x, const PartitionField& y) {
    x.field_id = y.field_id;
    return x == y;
  });
}

bool same_definition(const SortOrder& a, const SortOrder& b) { return a.fields == b.fields; }

// The id of `item`'s equal among `items`, else the one that it gets as it joins them.
template <typename Item>
int32_t add_or_reuse(std::vector<Item>& items, Item item, int32_t first_id) {
  for (const Item& existing : items) {
    if (same_definition(existing, item)) return existing.id;
  }
  item.id = fresh_id(items, first_id);
  return items.emplace_back(std::move(item)).id;
}

template <typename Item>
int32_t choose(const std::vector<Item>& items, int32_t id, int32_t last_added,
               std::string_view what) {
  if (id == update::kLastAdded) id = last_added;
  if (id == update::kLastAdded) fail(kInvalid, "no {} was added to make current", what);
  if (!std::ranges::contains(items, id, &Item::id)) {
    fail(kInvalid, "the table has no {} {}", what, id);
  }
  return id;
}

template <typename Item>
void remove_unused(std::vector<Item>& items, const std::vector<int32_t>& ids, int32_t current,
                   std::string_view what) {
  if (std::ranges::contains(ids, current)) fail(kInvalid, "cannot remove the current {}", what);
  std::erase_if(items, [&](const Item& item) { return std::ranges::contains(ids, item.id); });
}

template <typename File>
void remove_for_snapshot(std::vector<File>& files, int64_t snapshot_id) {
  std::erase_if(files, [&](const File& file) { return file.snapshot_id == snapshot_id; });
}

void check_retention(const std::string& name, const SnapshotRef& ref) {
  const Retention& retention = ref.retention;
  if (ref.kind == RefKind::Tag &&
      (retention.min_snapshots_to_keep || retention.max_snapshot_age_ms)) {
    fail(kInvalid, "the tag '{}' cannot retain snapshots: only a branch does", name);
  }
  if (retention.max_ref_age_ms.value_or(1) <= 0 || retention.max_snapshot_age_ms.value_or(1) <= 0 ||
      retention.min_snapshots_to_keep.value_or(1) <= 0) {
    fail(kInvalid, "the retention of '{}' must be greater than 0", name);
  }
}

// A table's next version while updates are applied to it.
class Draft {
 public:
  Draft(const TableMetadata* base, int64_t now_ms)
      : base_(base), table_(base != nullptr ? *base : TableMetadata()) {
    // Java refuses a table whose logs run backwards, as they would after a writer's clock erred.
    table_.last_updated_ms = std::max(table_.last_updated_ms, now_ms);
  }

  void operator()(const update::AssignUuid& update) {
    if (!table_.uuid.empty() && !equals_ignoring_case(table_.uuid, update.uuid)) {
      fail(kInvalid, "a table's UUID cannot change");
    }
    table_.uuid = update.uuid;
  }

  void operator()(const update::UpgradeFormatVersion& update) {
    const int version = update.format_version;
    if (version < 1 || version > kLatestFormatVersion) {
      fail(version < 1 ? kInvalid : ErrorKind::Unsupported,
           "format version {} is not supported: choose from 1 to {}", version,
           kLatestFormatVersion);
    }
    if (version < table_.format_version && (base_ != nullptr || version_chosen_)) {
      fail(kInvalid, "cannot downgrade a table from format version {} to {}", table_.format_version,
           version);
    }
    table_.format_version = version;
    version_chosen_ = true;
  }

  void operator()(const update::AddSchema& update) {
    validate(update.schema, table_.format_version);
    last_schema_ = add_or_reuse(table_.schemas, update.schema, 0);
    table_.last_column_id = std::max(table_.last_column_id, update.schema.highest_field_id());
  }

  void operator()(const update::SetCurrentSchema& update) {
    table_.current_schema_id = choose(table_.schemas, update.schema_id, last_schema_, "schema");
  }

  void operator()(const update::RemoveSchemas& update) {
    remove_unused(table_.schemas, update.schema_ids, table_.current_schema_id, "schema");
  }

  void operator()(const update::AddSpec& update) {
    validate(update.spec, current_schema());
    last_spec_ = add_or_reuse(table_.specs, update.spec, 0);
    int32_t counted_id = kFirstPartitionFieldId;
    for (const PartitionField& field : table_.spec(last_spec_).fields) {
      if (table_.format_version == 1 && field.field_id != counted_id++) {
        fail(kInvalid, "format version 1 needs partition field ids in sequence");
      }
      table_.last_partition_id = std::max(table_.last_partition_id, field.field_id);
    }
  }

  void operator()(const update::SetDefaultSpec& update) {
    table_.default_spec_id = choose(table_.specs, update.spec_id, last_spec_, "partition spec");
  }

  void operator()(const update::RemoveSpecs& update) {
    remove_unused(table_.specs, update.spec_ids, table_.default_spec_id, "partition spec");
  }

  void operator()(const update::AddSortOrder& update) {
    validate(update.sort_order, current_schema());
    if (!update.sort_order.fields.empty()) {
      last_order_ = add_or_reuse(table_.sort_orders, update.sort_order, 1);
      return;
    }
    last_order_ = 0;
    if (!std::ranges::contains(table_.sort_orders, 0, &SortOrder::id)) {
      table_.sort_orders.emplace_back();
    }
  }

  void operator()(const update::SetDefaultSortOrder& update) {
    table_.default_sort_order_id =
        choose(table_.sort_orders, update.sort_order_id, last_order_, "sort order");
  }

  void operator()(const update::AddSnapshot& update) {
    if (!update.snapshot) fail(kInvalid, "cannot add a null snapshot");
    const Snapshot& snapshot = *update.snapshot;
    check_is_new(update.snapshot);
    take_sequence_number(snapshot);
    if (table_.format_version >= 3) take_row_ids(snapshot);
    table_.snapshots.push_back(update.snapshot);
    added_snapshots_.insert(snapshot.id);
  }

  void operator()(const update::RemoveSnapshots& update) {
    const std::unordered_set<int64_t> ids(update.snapshot_ids.begin(), update.snapshot_ids.end());
    const auto is_for_removed = [&](const auto& item) { return ids.contains(item.snapshot_id); };
    removed_snapshots_ |= std::erase_if(table_.snapshots, [&](const SnapshotPtr& snapshot) {
                            return ids.contains(snapshot->id);
                          }) > 0;
    std::erase_if(table_.statistics, is_for_removed);
    std::erase_if(table_.partition_statistics, is_for_removed);
    std::erase_if(table_.refs, [&](const auto& ref) { return is_for_removed(ref.second); });
  }

  void operator()(const update::SetRef& update) {
    const auto existing = table_.refs.find(update.name);
    if (existing != table_.refs.end() && existing->second == update.ref) return;
    const SnapshotPtr snapshot = table_.find_snapshot(update.ref.snapshot_id);
    if (!snapshot) {
      fail(kInvalid, "cannot set '{}' to snapshot {}, which the table does not have", update.name,
           update.ref.snapshot_id);
    }
    if (update.name.empty()) fail(kInvalid, "a branch or tag needs a name");
    check_retention(update.name, update.ref);
    if (update.name == kMainBranch) {
      if (update.ref.kind != RefKind::Branch) fail(kInvalid, "'main' must be a branch, not a tag");
      log_current(*snapshot);
    }
    table_.refs.insert_or_assign(update.name, update.ref);
  }

  void operator()(const update::RemoveRef& update) {
    table_.refs.erase(update.name);
    emptied_main_ |= update.name == kMainBranch;
  }

  void operator()(const update::SetLocation& update) { table_.location = update.location; }

  void operator()(const update::SetProperties& update) {
    for (const auto& [key, value] : update.properties) table_.properties[key] = value;
  }

  void operator()(const update::RemoveProperties& update) {
    for (const std::string& key : update.keys) table_.properties.erase(key);
  }

  void operator()(const update::SetStatistics& update) {
    remove_for_snapshot(table_.statistics, update.file.snapshot_id);
    table_.statistics.push_back(update.file);
  }

  void operator()(const update::RemoveStatistics& update) {
    remove_for_snapshot(table_.statistics, update.snapshot_id);
  }

  void operator()(const update::SetPartitionStatistics& update) {
    remove_for_snapshot(table_.partition_statistics, update.file.snapshot_id);
    table_.partition_statistics.push_back(update.file);
  }

  void operator()(const update::RemovePartitionStatistics& update) {
    remove_for_snapshot(table_.partition_statistics, update.snapshot_id);
  }

  void operator()(const update::AddEncryptionKey& update) {
    if (!std::ranges::contains(table_.encryption_keys, update.key.id, &EncryptionKey::id)) {
      table_.encryption_keys.push_back(update.key);
    }
  }

  void operator()(const update::RemoveEncryptionKey& update) {
    std::erase_if(table_.encryption_keys,
                  [&](const EncryptionKey& key) { return key.id == update.key_id; });
  }

  TableMetadata finish() && {
    if (base_ == nullptr && table_.uuid.empty()) fail(kInvalid, "a new table needs a UUID");
    if (table_.location.empty()) fail(kInvalid, "a table needs a location");
    check_layout();
    if (const SnapshotPtr current = table_.head()) made_current_.erase(current->id);
    if (removed_snapshots_ || !made_current_.empty()) prune_snapshot_log();
    if (!table_.snapshot_log.empty()) {
      table_.last_updated_ms =
          std::max(table_.last_updated_ms, table_.snapshot_log.back().timestamp_ms);
    }
    return std::move(table_);
  }

 private:
  const Schema& current_schema() const {
    if (!std::ranges::contains(table_.schemas, table_.current_schema_id, &Schema::id)) {
      fail(kInvalid, "a table needs a current schema");
    }
    return table_.schema();
  }

  // Only the current spec and order must fit the schema: older ones may have lost their sources.
  void check_layout() const {
    const Schema& schema = current_schema();
    choose(table_.specs, table_.default_spec_id, update::kLastAdded, "partition spec");
    choose(table_.sort_orders, table_.default_sort_order_id, update::kLastAdded, "sort order");
    const bool new_schema = base_ == nullptr || base_->current_schema_id != schema.id;
    if (new_schema || base_->spec() != table_.spec()) validate(table_.spec(), schema);
    if (new_schema || base_->sort_order() != table_.sort_order()) {
      validate(table_.sort_order(), schema);
    }
  }

  // Only a snapshot that some other already calls its parent can close a cycle.
  void check_is_new(const SnapshotPtr& snapshot) const {
    bool is_parent = snapshot->parent_id == snapshot->id;
    for (const SnapshotPtr& other : table_.snapshots) {
      if (other->id == snapshot->id) fail(kInvalid, "the table already has snapshot {}", other->id);
      is_parent = is_parent || other->parent_id == snapshot->id;
    }
    if (is_parent && table_.ancestors(snapshot).back()->parent_id == snapshot->id) {
      fail(kInvalid, "snapshot {} would be its own ancestor", snapshot->id);
    }
  }

  void take_sequence_number(const Snapshot& snapshot) {
    if (table_.format_version == 1) {
      if (snapshot.sequence_number != 0) fail(kInvalid, "format version 1 has no sequence numbers");
      return;
    }
    // A replacement starts a history of its own, which no rival's file can be part of. Java never
    // renumbers one, so of two that race the later wins.
    const bool replaces = emptied_main_ && !snapshot.parent_id && snapshot.sequence_number > 0;
    if (snapshot.sequence_number <= table_.last_sequence_number && !replaces) {
      fail(ErrorKind::Conflict, "another commit took sequence number {}: the table is at {}",
           snapshot.sequence_number, table_.last_sequence_number);
    }
    table_.last_sequence_number = std::max(table_.last_sequence_number, snapshot.sequence_number);
  }

  void take_row_ids(const Snapshot& snapshot) {
    if (!snapshot.first_row_id || snapshot.added_rows.value_or(-1) < 0) {
      // As when the table was upgraded after the snapshot was made.
      fail(ErrorKind::Conflict,
           "the table is of format version 3, where a snapshot needs first-row-id and added-rows");
    }
    if (*snapshot.first_row_id < table_.next_row_id) {
      fail(ErrorKind::Conflict, "another commit took row id {}: the next one is {}",
           *snapshot.first_row_id, table_.next_row_id);
    }
    if (__builtin_add_overflow(*snapshot.first_row_id, *snapshot.added_rows, &table_.next_row_id)) {
      fail(kInvalid, "snapshot {} adds more rows than there are row ids", snapshot.id);
    }
  }

  // A new snapshot became current when it was made; an older one, as in a rollback, does so now.
  void log_current(const Snapshot& snapshot) {
    int64_t time_ms = table_.last_updated_ms;
    if (added_snapshots_.contains(snapshot.id)) {
      time_ms = snapshot.timestamp_ms;
      made_current_.insert(snapshot.id);
    }
    std::vector<SnapshotLogEntry>& log = table_.snapshot_log;
    if (!log.empty()) time_ms = std::max(time_ms, log.back().timestamp_ms);
    log.push_back({.timestamp_ms = time_ms, .snapshot_id = snapshot.id});
  }

  // No reader ever saw the snapshots that were current only within this commit. A removed snapshot
  // takes all earlier entries with it: time travel into the gap would find the wrong rows.
  void prune_snapshot_log() {
    std::unordered_set<int64_t> kept(table_.snapshots.size());
    for (const SnapshotPtr& snapshot : table_.snapshots) kept.insert(snapshot->id);
    std::vector<SnapshotLogEntry> log;
    for (const SnapshotLogEntry& entry : table_.snapshot_log) {
      if (!kept.contains(entry.snapshot_id)) {
        log.clear();
      } else if (!made_current_.contains(entry.snapshot_id)) {
        log.push_back(entry);
      }
    }
    table_.snapshot_log = std::move(log);
  }

  const TableMetadata* base_;
  TableMetadata table_;
  bool version_chosen_ = false;
  bool emptied_main_ = false;
  int32_t last_schema_ = update::kLastAdded;
  int32_t last_spec_ = update::kLastAdded;
  int32_t last_order_ = update::kLastAdded;
  std::set<int64_t> added_snapshots_;
  std::set<int64_t> made_current_;  // Of the added ones.
  bool removed_snapshots_ = false;
};

}  // namespace

TableMetadata apply_updates(const TableMetadata* base, std::span<const TableUpdate> updates,
                            int64_t now_ms) {
  Draft draft(base, now_ms);
  for (const TableUpdate& update : updates) std::visit(draft, update);
  return std::move(draft).finish();
}

}  // namespace bergy
