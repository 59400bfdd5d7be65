#pragma once

#include <span>

#include "maintain/maintained_table.h"

// Compaction. `Maintenance` says what each function does.
namespace bergy {

// Sets the group's output. Leaves no file unless it finishes.
void run_group(const TableContext& table, RewriteGroup& group, Stage& rows_written);

RewriteResult commit_groups(MaintainedTable& table, std::span<const RewriteGroup> groups);

RewriteResult rewrite_data_files(MaintainedTable& table, const RewriteDataOptions& options);

int64_t count_stored_rows(std::span<const RewriteGroup> groups);

}  // namespace bergy
