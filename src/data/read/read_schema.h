#pragma once

#include <memory>
#include <optional>
#include <span>

#include <arrow/type_fwd.h>

#include "format/table_metadata.h"

namespace bergy {

// Columns to read, with their Arrow form worked out once for all files. A struct may occur more
// than once, with other fields each time.
struct ReadSchema {
  Schema schema;
  std::shared_ptr<arrow::Schema> arrow;
};
using ReadSchemaPtr = std::shared_ptr<const ReadSchema>;

ReadSchemaPtr make_read_schema(Schema schema);

// The table's field of that id, dropped or not, alone inside its ancestors. A promoted field is
// taken from a time when it had `type`, if given, else from the latest. It is optional, since files
// of other times may lack it.
std::optional<Field> find_table_column(const TableMetadata& table, int32_t field_id,
                                       const Type* type);

}  // namespace bergy
