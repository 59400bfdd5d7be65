#pragma once

#include "maintain/maintained_table.h"

namespace bergy {

// Writes a Puffin file with a theta sketch for each column, and records it for the snapshot.
std::optional<StatisticsFile> compute_table_stats(MaintainedTable& table,
                                                  const TableStatsOptions& options);

}  // namespace bergy
