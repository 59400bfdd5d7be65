#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "format/table_metadata.h"

// Every change to table metadata, as the REST protocol lists them.
namespace bergy::update {

// In place of an id: whichever this commit added last.
inline constexpr int32_t kLastAdded = -1;

// clang-format off
struct AssignUuid { std::string uuid; };
struct UpgradeFormatVersion { int format_version; };
struct AddSchema { Schema schema; };
struct SetCurrentSchema { int32_t schema_id = kLastAdded; };
struct RemoveSchemas { std::vector<int32_t> schema_ids; };
struct AddSpec { PartitionSpec spec; };
struct SetDefaultSpec { int32_t spec_id = kLastAdded; };
struct RemoveSpecs { std::vector<int32_t> spec_ids; };
struct AddSortOrder { SortOrder sort_order; };
struct SetDefaultSortOrder { int32_t sort_order_id = kLastAdded; };
struct AddSnapshot { SnapshotPtr snapshot; };
struct RemoveSnapshots { std::vector<int64_t> snapshot_ids; };
struct SetRef { std::string name; SnapshotRef ref; };
struct RemoveRef { std::string name; };
struct SetLocation { std::string location; };
struct SetProperties { Properties properties; };
struct RemoveProperties { std::vector<std::string> keys; };
struct SetStatistics { StatisticsFile file; };
struct RemoveStatistics { int64_t snapshot_id; };
struct SetPartitionStatistics { PartitionStatisticsFile file; };
struct RemovePartitionStatistics { int64_t snapshot_id; };
struct AddEncryptionKey { EncryptionKey key; };
struct RemoveEncryptionKey { std::string key_id; };
// clang-format on

}  // namespace bergy::update

namespace bergy {

using TableUpdate =
    std::variant<update::AssignUuid, update::UpgradeFormatVersion, update::AddSchema,
                 update::SetCurrentSchema, update::RemoveSchemas, update::AddSpec,
                 update::SetDefaultSpec, update::RemoveSpecs, update::AddSortOrder,
                 update::SetDefaultSortOrder, update::AddSnapshot, update::RemoveSnapshots,
                 update::SetRef, update::RemoveRef, update::SetLocation, update::SetProperties,
                 update::RemoveProperties, update::SetStatistics, update::RemoveStatistics,
                 update::SetPartitionStatistics, update::RemovePartitionStatistics,
                 update::AddEncryptionKey, update::RemoveEncryptionKey>;
using TableUpdates = std::vector<TableUpdate>;

// The version that `updates` make of `base`, which is null for a table being created; its first
// `UpgradeFormatVersion` then sets any version. Added schemas, specs and orders get their ids here,
// and reuse an equal one's. The metadata log is left to whoever writes the file.
//
// Throws `Conflict` for a snapshot whose sequence number or first row id another commit took, and
// `InvalidArgument` when the result would not be a valid table.
TableMetadata apply_updates(const TableMetadata* base, std::span<const TableUpdate> updates,
                            int64_t now_ms);

}  // namespace bergy
