#pragma once

#include <map>
#include <string>

#include "data/arrow_status.h"
#include "format/schema.h"
#include "manifest/deletion_vector.h"
#include "manifest/table_context.h"

namespace bergy {

// Every row of one data or delete file, on the calling thread, as batches of `to_arrow(schema)`.
// Fields are matched as in a scan, and no deletes are applied.
BatchReader read_rows(const TableContext& table, const DataFile& file, const Schema& schema);

// By the path of the data file, spelled as the delete file does.
using PositionDeletes = std::map<std::string, PositionSet, std::less<>>;

// What a position delete file of any format, or a deletion vector, deletes.
PositionDeletes read_position_deletes(const TableContext& table, const DataFile& deletes);

}  // namespace bergy
