#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

// Chooses among the actions. See `Maintenance::run`.
MaintenanceReport maintain(MaintainedTable& table, const MaintainOptions& options);

}  // namespace bergy
