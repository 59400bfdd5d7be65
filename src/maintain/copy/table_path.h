#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

RewritePathResult rewrite_table_path(MaintainedTable& table, const RewritePathOptions& options);

}  // namespace bergy
