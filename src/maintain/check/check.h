#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

CheckReport check_table(MaintainedTable& table, const CheckOptions& options);

}  // namespace bergy
