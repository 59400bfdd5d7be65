#pragma once

#include <optional>
#include <string>

#include "bergy/maintenance.h"

// The `options`, `strategy` and `sort_order` arguments of the rewrite procedures, as Spark spells
// them. An unknown option is refused.
namespace bergy::sql {

RewriteDataOptions data_rewrite_options(const Properties& given);
RewriteDeletesOptions delete_rewrite_options(const Properties& given);

void choose_strategy(RewriteDataOptions& options, const TableMetadata& table,
                     const std::optional<std::string>& strategy,
                     const std::optional<std::string>& sort_order);

}  // namespace bergy::sql
