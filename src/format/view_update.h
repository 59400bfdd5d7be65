#pragma once

#include <cstdint>
#include <span>
#include <variant>

#include "format/table_update.h"
#include "format/view_metadata.h"

namespace bergy::update {

// clang-format off
struct AddViewVersion { ViewVersion version; };  // Its schema id may be `kLastAdded`.
struct SetCurrentViewVersion { int32_t version_id = kLastAdded; };
// clang-format on

}  // namespace bergy::update

namespace bergy {

// Every change to view metadata, as the REST protocol lists them.
using ViewUpdate =
    std::variant<update::AssignUuid, update::UpgradeFormatVersion, update::AddSchema,
                 update::SetLocation, update::SetProperties, update::RemoveProperties,
                 update::AddViewVersion, update::SetCurrentViewVersion>;

// The version that `updates` make of `base`, which is null for a view being created. Added schemas
// and versions get their ids here, and reuse an equal one's. Throws `InvalidArgument` when the
// result would not be a valid view, or would lose a dialect that its properties do not let go.
ViewMetadata apply_view_updates(const ViewMetadata* base, std::span<const ViewUpdate> updates,
                                int64_t now_ms);

// Keeps the current version and the newest others: as many as the view's properties say, and at
// least `least`.
void expire_versions(ViewMetadata& view, int64_t least = 1);

}  // namespace bergy
