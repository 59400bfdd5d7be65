#include "format/metadata_columns.h"

#include "base/text.h"
#include "format/table_metadata.h"

namespace bergy {

std::optional<Field> find_metadata_column(const TableMetadata& table, std::string_view name) {
  const std::string key = to_lower(name);
  if (key == "_file") return Field{reserved::kFile, key, {TypeKind::String}, true};
  if (key == "_pos") return Field{reserved::kPosition, key, {TypeKind::Long}, true};
  if (key == "_spec_id") return Field{reserved::kSpecId, key, {TypeKind::Int}, true};
  if (key == "_partition") return Field{reserved::kPartition, key, table.unified_partition_type()};
  if (table.format_version < 3) return std::nullopt;
  if (key == "_row_id") return Field{reserved::kRowId, key, {TypeKind::Long}};
  if (key == "_last_updated_sequence_number") {
    return Field{reserved::kLastUpdatedSequenceNumber, key, {TypeKind::Long}};
  }
  return std::nullopt;
}

}  // namespace bergy
