#include "table/copy_on_write.h"

#include "format/metadata_columns.h"

namespace bergy {

Schema rewrite_projection(const TableMetadata& table) {
  Schema projection = table.schema();
  for (const std::string_view name : {"_row_id", "_last_updated_sequence_number"}) {
    if (auto column = find_metadata_column(table, name)) projection.fields.push_back(*column);
  }
  return projection;
}

}  // namespace bergy
