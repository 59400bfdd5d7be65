#pragma once

#include <vector>

#include "maintain/options.h"
#include "manifest/table_context.h"

namespace bergy {

// The groups of data files that are worth rewriting, in the order in which to do so.
std::vector<RewriteGroup> plan_rewrite(const TableContext& table,
                                       const RewriteDataOptions& options);

FileTally input_of(const RewriteGroup& group);
// What running the group is likely to write.
FileTally estimate_output(const RewriteGroup& group);

}  // namespace bergy
