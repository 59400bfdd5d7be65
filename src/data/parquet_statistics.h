#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/type.h"

namespace parquet {
class ColumnChunkMetaData;
class ColumnDescriptor;
}  // namespace parquet

namespace bergy {

// What a Parquet footer says of one column in one row group.
struct ChunkStatistics {
  int64_t value_count = 0;  // Nulls included.
  std::optional<int64_t> null_count;
  // Null when unknown. They leave out NaN, and may have been shortened, so they need not occur.
  Value lower;
  Value upper;
};

// The bounds are values of the primitive `type`, whichever older type or unit the file stores.
// Bounds that cannot be trusted or converted are unknown.
ChunkStatistics read_statistics(const parquet::ColumnChunkMetaData& chunk, const Type& type);

// The same for bounds as a page index holds them. Only `lower` and `upper` are set.
ChunkStatistics read_bounds(const parquet::ColumnDescriptor& column, const std::string& least,
                            const std::string& greatest, const Type& type);

}  // namespace bergy
