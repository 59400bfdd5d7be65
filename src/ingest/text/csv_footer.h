#pragma once

#include <cstddef>
#include <vector>

#include "ingest/rows.h"

namespace bergy::ingest {

// How far from a file's end a footer is looked for.
inline constexpr size_t kMostFooterRows = 8;

// A fault for each of a file's last rows that looks like totals, or like a remark below the table.
// A spreadsheet gives those as many cells as any other row.
std::vector<Fault> find_footer(const Rows& rows);

}  // namespace bergy::ingest
