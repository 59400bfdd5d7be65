#pragma once

#include <optional>
#include <string_view>

#include "maintain/maintained_table.h"

// Tidying delete files. `Maintenance` says what each function does. In a dry run they give the
// files that would go.
namespace bergy {

// In the summary of a snapshot that converted equality deletes.
inline constexpr std::string_view kConvertedDeletesKey = "bergy.converted-equality-deletes";

// The data file that position deletes are confined to, if their entry shows one.
std::optional<std::string_view> only_data_file_of(const DataFile& deletes);

RewriteResult rewrite_position_deletes(MaintainedTable& table, const RewriteDeletesOptions& options,
                                       bool dry_run = false);
RewriteResult convert_equality_deletes(MaintainedTable& table, bool dry_run = false);
RewriteResult remove_dangling_deletes(MaintainedTable& table, std::string_view branch = kMainBranch,
                                      bool dry_run = false);

}  // namespace bergy
