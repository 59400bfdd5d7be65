#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

// Lists the main branch's files anew, in order of partition and in manifests of the target size.
// Every entry keeps its sequence numbers, snapshot id and row ids.
RewriteResult rewrite_manifests(MaintainedTable& table, const RewriteManifestsOptions& options,
                                bool dry_run = false);

}  // namespace bergy
