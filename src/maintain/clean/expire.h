#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

// Removes snapshots and refs by the specification's retention policy, and then deletes the files
// that only they reached. Everything is read before anything changes.
ExpireResult expire_snapshots(MaintainedTable& table, const ExpireOptions& options);

}  // namespace bergy
