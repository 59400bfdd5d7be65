#pragma once

#include <span>
#include <vector>

#include "maintain/maintained_table.h"

namespace bergy {

inline constexpr std::chrono::milliseconds kDefaultOrphanAge = std::chrono::days(3);

// Throws if files as young as that may belong to a running write, unless `force` is set.
void check_orphan_age(int64_t age_ms, bool force);

// The old files in a folder of the table that no snapshot and no metadata names, in order.
std::vector<StoredFile> remove_orphan_files(MaintainedTable& table, const OrphanOptions& options);

// The same for a run that nobody watches. Of a location that is not plainly the table's alone, only
// `data` and `metadata` are searched; and other tables are loaded only if there is an orphan.
std::vector<StoredFile> sweep_orphan_files(MaintainedTable& table, const OrphanOptions& options);

}  // namespace bergy
