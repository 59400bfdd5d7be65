#include "format/partition_text.h"

#include <algorithm>

#include "base/text.h"

namespace bergy {

std::string describe_partition_value(const TableMetadata& table, const PartitionField& field,
                                     const ValueView& value) {
  const Field* source = table.find_field(field.source_id);
  return field.transform.describe(source != nullptr ? source->type : Type(), to_value(value));
}

std::string describe_partition(const TableMetadata& table, int32_t spec_id,
                               const Partition& partition) {
  const std::vector<PartitionField>& fields = table.spec(spec_id).fields;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(fields.size(), partition.size()); ++i) {
    if (fields[i].transform.kind == TransformKind::Void) continue;
    parts.push_back(fields[i].name + '=' +
                    describe_partition_value(table, fields[i], view_of(partition[i])));
  }
  return join(parts, "/");
}

}  // namespace bergy
