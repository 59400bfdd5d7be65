#include "format/update_json.h"

#include "base/error.h"
#include "format/json_parts.h"

namespace bergy {
namespace {

using namespace update;

SnapshotPtr read_added_snapshot(const Json& json) {
  SnapshotPtr snapshot;
  if (json.kind != Json::Kind::Object) json.refuse("an object");
  JsonStream::read(json.to_text(), [&](JsonStream& stream) {
    snapshot = std::make_shared<const Snapshot>(read_snapshot(stream));
  });
  return snapshot;
}

// Those that tables and views share.
template <typename Update>
std::optional<Update> read_common_update(std::string_view action, const Json& json) {
  if (action == "assign-uuid") return AssignUuid{json["uuid"].text()};
  if (action == "upgrade-format-version")
    return UpgradeFormatVersion{json["format-version"].int32()};
  if (action == "add-schema") return AddSchema{read_schema(json["schema"])};
  if (action == "set-location") return SetLocation{json["location"].text()};
  if (action == "set-properties") return SetProperties{json["updates"].properties()};
  if (action == "remove-properties") return RemoveProperties{json["removals"].map(&Json::text)};
  return std::nullopt;
}

std::optional<TableUpdate> read_layout_update(std::string_view action, const Json& json) {
  if (action == "set-current-schema") return SetCurrentSchema{json["schema-id"].int32()};
  if (action == "remove-schemas") return RemoveSchemas{json["schema-ids"].map(&Json::int32)};
  if (action == "add-spec")
    return AddSpec{{.fields = read_partition_fields(json["spec"]["fields"])}};
  if (action == "set-default-spec") return SetDefaultSpec{json["spec-id"].int32()};
  if (action == "remove-partition-specs") return RemoveSpecs{json["spec-ids"].map(&Json::int32)};
  if (action == "add-sort-order") return AddSortOrder{read_sort_order(json["sort-order"])};
  if (action == "set-default-sort-order") return SetDefaultSortOrder{json["sort-order-id"].int32()};
  if (action == "add-encryption-key")
    return AddEncryptionKey{read_encryption_key(json["encryption-key"])};
  if (action == "remove-encryption-key") return RemoveEncryptionKey{json["key-id"].text()};
  return std::nullopt;
}

std::optional<TableUpdate> read_snapshot_update(std::string_view action, const Json& json) {
  if (action == "add-snapshot") return AddSnapshot{read_added_snapshot(json["snapshot"])};
  if (action == "remove-snapshots")
    return RemoveSnapshots{json["snapshot-ids"].map(read_snapshot_id)};
  if (action == "set-snapshot-ref") return SetRef{json["ref-name"].text(), read_ref(json)};
  if (action == "remove-snapshot-ref") return RemoveRef{json["ref-name"].text()};
  if (action == "set-statistics") return SetStatistics{read_statistics(json["statistics"])};
  if (action == "remove-statistics") return RemoveStatistics{read_snapshot_id(json["snapshot-id"])};
  if (action == "set-partition-statistics") {
    return SetPartitionStatistics{read_partition_statistics(json["partition-statistics"])};
  }
  if (action == "remove-partition-statistics") {
    return RemovePartitionStatistics{read_snapshot_id(json["snapshot-id"])};
  }
  return std::nullopt;
}

}  // namespace

TableRequirement read_table_requirement(const Json& json) {
  using namespace require;
  const std::string type = to_lower(json["type"].view());
  if (type == "assert-create") return Absent{};
  if (type == "assert-table-uuid") return Uuid{json["uuid"].text()};
  if (type == "assert-ref-snapshot-id") {
    return Ref{json["ref"].text(), json.optional("snapshot-id", read_snapshot_id)};
  }
  if (type == "assert-last-assigned-field-id")
    return LastColumnId{json["last-assigned-field-id"].int32()};
  if (type == "assert-current-schema-id") return CurrentSchemaId{json["current-schema-id"].int32()};
  if (type == "assert-last-assigned-partition-id") {
    return LastPartitionId{json["last-assigned-partition-id"].int32()};
  }
  if (type == "assert-default-spec-id") return DefaultSpecId{json["default-spec-id"].int32()};
  if (type == "assert-default-sort-order-id") {
    return DefaultSortOrderId{json["default-sort-order-id"].int32()};
  }
  fail(ErrorKind::InvalidArgument, "'{}' is not a requirement of a table", type);
}

TableUpdate read_table_update(const Json& json) {
  const std::string action = to_lower(json["action"].view());
  for (const auto read :
       {read_snapshot_update, read_layout_update, read_common_update<TableUpdate>}) {
    if (std::optional<TableUpdate> update = read(action, json)) return *std::move(update);
  }
  fail(ErrorKind::InvalidArgument, "'{}' is not an update of a table", action);
}

ViewUpdate read_view_update(const Json& json) {
  const std::string action = to_lower(json["action"].view());
  if (action == "add-view-version") return AddViewVersion{read_view_version(json["view-version"])};
  if (action == "set-current-view-version")
    return SetCurrentViewVersion{json["view-version-id"].int32()};
  if (auto update = read_common_update<ViewUpdate>(action, json)) return *std::move(update);
  fail(ErrorKind::InvalidArgument, "'{}' is not an update of a view", action);
}

}  // namespace bergy
