#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

TableHealth measure_health(MaintainedTable& table);

}  // namespace bergy
