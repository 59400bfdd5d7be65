#pragma once

#include "data/read/file_projection.h"

namespace parquet {
class ParquetFileReader;
}

namespace bergy {

// False only if statistics or bloom filters show that no row of the row group matches.
// `columns` projects the fields that `filter` names.
bool row_group_might_match(parquet::ParquetFileReader& reader, int row_group, const Filter& filter,
                           const FileProjection& columns);

}  // namespace bergy
