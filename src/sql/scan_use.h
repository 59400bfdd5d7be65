#pragma once

#include <span>

#include "sql/plan_json.h"
#include "sql/scan_function.h"

namespace bergy::sql {

// What the operators of a plan do with one occurrence of a scan. `path` leads from the root to the
// scan. `filter_is_exact` says that its hint is the very filter that lies on it, if one does.
ScanUse find_use(std::span<const Json> path, const Schema& schema, bool filter_is_exact);

// For a scan with all these occurrences.
ScanUse combine_uses(std::span<const ScanUse> uses);

}  // namespace bergy::sql
