#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "format/table_update.h"

// What must hold of a table for a commit to apply, as the REST protocol lists them.
namespace bergy::require {

// clang-format off
struct Absent {};
struct Uuid { std::string uuid; };
struct Ref { std::string name; std::optional<int64_t> snapshot_id; };  // None: no such ref.
struct LastColumnId { int32_t id; };
struct CurrentSchemaId { int32_t id; };
struct LastPartitionId { int32_t id; };
struct DefaultSpecId { int32_t id; };
struct DefaultSortOrderId { int32_t id; };
// clang-format on

}  // namespace bergy::require

namespace bergy {

using TableRequirement =
    std::variant<require::Absent, require::Uuid, require::Ref, require::LastColumnId,
                 require::CurrentSchemaId, require::LastPartitionId, require::DefaultSpecId,
                 require::DefaultSortOrderId>;

// Throws `Conflict`, saying what differs. `current` is null when the table does not exist.
void check_requirements(const TableMetadata* current,
                        std::span<const TableRequirement> requirements);

// What `updates`, made against `base` (null for a new table), rely on.
std::vector<TableRequirement> requirements_for(const TableMetadata* base,
                                               std::span<const TableUpdate> updates);

}  // namespace bergy
