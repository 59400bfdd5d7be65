#include "format/table_metadata.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/error.h"

namespace bergy {
namespace {

template <typename Item>
const Item& with_id(const std::vector<Item>& items, int32_t id, std::string_view what) {
  const auto item = std::ranges::find(items, id, &Item::id);
  if (item == items.end()) fail(ErrorKind::NotFound, "the table has no {} {}", what, id);
  return *item;
}

Field result_field(const PartitionField& field, const Field* source) {
  const bool known = source != nullptr && field.transform.kind != TransformKind::Unknown;
  return {.id = field.field_id,
          .name = field.name,
          .type = known ? field.transform.result_type(source->type) : Type{}};
}

}  // namespace

const Schema& TableMetadata::schema() const { return schema(current_schema_id); }
const PartitionSpec& TableMetadata::spec() const { return spec(default_spec_id); }

const SortOrder& TableMetadata::sort_order() const {
  return with_id(sort_orders, default_sort_order_id, "sort order");
}

const Schema& TableMetadata::schema(int32_t id) const { return with_id(schemas, id, "schema"); }

const PartitionSpec& TableMetadata::spec(int32_t id) const {
  return with_id(specs, id, "partition spec");
}

SnapshotPtr TableMetadata::snapshot(int64_t id) const {
  if (SnapshotPtr found = find_snapshot(id)) return found;
  fail(ErrorKind::NotFound, "the table has no snapshot {}", id);
}

SnapshotPtr TableMetadata::find_snapshot(int64_t id) const {
  for (const SnapshotPtr& snapshot : std::views::reverse(snapshots)) {
    if (snapshot->id == id) return snapshot;
  }
  return nullptr;
}

SnapshotPtr TableMetadata::head(std::string_view ref) const {
  const auto found = refs.find(ref);
  return found == refs.end() ? nullptr : find_snapshot(found->second.snapshot_id);
}

const Field* TableMetadata::find_field(int32_t field_id) const {
  if (const Field* current = schema().find(field_id)) return current;
  const Field* latest = nullptr;
  int32_t latest_schema_id = 0;
  for (const Schema& older : std::views::reverse(schemas)) {
    if (latest != nullptr && older.id < latest_schema_id) continue;
    if (const Field* field = older.find(field_id)) {
      latest = field;
      latest_schema_id = older.id;
    }
  }
  return latest;
}

std::vector<SnapshotPtr> TableMetadata::ancestors(const SnapshotPtr& start) const {
  if (!start) return {};
  std::vector<SnapshotPtr> line = {start};
  // Parents are usually listed before their children, so one backward pass finds the whole line.
  for (const SnapshotPtr& snapshot : std::views::reverse(snapshots)) {
    if (snapshot->id == line.back()->parent_id && snapshot->id != start->id) {
      line.push_back(snapshot);
    }
  }
  if (!line.back()->parent_id || !find_snapshot(*line.back()->parent_id)) return line;

  // Each is taken once, so that a cycle ends.
  std::unordered_map<int64_t, SnapshotPtr> untaken;
  for (const SnapshotPtr& snapshot : snapshots) untaken.emplace(snapshot->id, snapshot);
  for (const SnapshotPtr& snapshot : line) untaken.erase(snapshot->id);
  while (line.back()->parent_id) {
    const auto parent = untaken.extract(*line.back()->parent_id);
    if (!parent) break;
    line.push_back(parent.mapped());
  }
  return line;
}

Type TableMetadata::partition_type(const PartitionSpec& spec) const {
  std::vector<Field> fields;
  fields.reserve(spec.fields.size());
  for (const PartitionField& field : spec.fields) {
    fields.push_back(result_field(field, find_field(field.source_id)));
  }
  return struct_type(std::move(fields));
}

Type TableMetadata::unified_partition_type() const {
  std::map<int32_t, const PartitionSpec*> oldest_first;
  for (const PartitionSpec& each : specs) oldest_first.emplace(each.id, &each);

  std::map<int32_t, Field> by_id;
  for (const PartitionSpec* each : std::views::values(oldest_first)) {
    for (const PartitionField& field : each->fields) {
      const Field* source = schema().find(field.source_id);
      if (source == nullptr) continue;
      const Field result = result_field(field, source);
      Field& unified = by_id.try_emplace(field.field_id, result).first->second;
      unified.name = field.name;
      // Version 1 drops a field by making it void, which changes its type.
      if (field.transform.kind != TransformKind::Void) unified.type = result.type;
    }
  }
  return struct_type(std::ranges::to<std::vector>(std::views::values(by_id)));
}

Partition TableMetadata::unify_partition(const Type& unified, int32_t spec_id,
                                         const Partition& partition) const {
  const std::vector<PartitionField>& fields = spec(spec_id).fields;
  Partition values(unified.fields.size());
  for (size_t i = 0; i < std::min(fields.size(), partition.size()); ++i) {
    const auto place = std::ranges::find(unified.fields, fields[i].field_id, &Field::id);
    if (place != unified.fields.end()) values[place - unified.fields.begin()] = partition[i];
  }
  return values;
}

}  // namespace bergy
