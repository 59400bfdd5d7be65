#pragma once

#include "data/read/file_projection.h"
#include "data/read/parquet_pages.h"

// `columns` projects the fields that `filter` names.
namespace bergy {

// Joins ranges, which are in order, across the narrowest gaps until few are left.
std::vector<RowRange> join_nearest(const std::vector<RowRange>& ranges);

// False only if statistics or bloom filters show that no row of the row group matches.
bool row_group_might_match(parquet::ParquetFileReader& reader, InputFile& file, int row_group,
                           const Filter& filter, const FileProjection& columns);

// The rows of the row group, less those in pages whose statistics show that none matches. The
// ranges are in order, apart, and few.
std::vector<RowRange> rows_that_might_match(const parquet::RowGroupMetaData& row_group,
                                            PageIndex& index, const Filter& filter,
                                            const FileProjection& columns);

}  // namespace bergy
