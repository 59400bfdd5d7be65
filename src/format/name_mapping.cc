#include "format/name_mapping.h"

#include <algorithm>

namespace bergy {
namespace {

void extend(std::vector<MappedField>& level, std::span<const Field> fields) {
  for (const Field& field : fields) {
    const auto found = std::ranges::find(level, std::optional(field.id), &MappedField::field_id);
    MappedField& mapped = found != level.end() ? *found : level.emplace_back(field.id);
    if (find_mapped_field(level, field.name) == nullptr) mapped.names.push_back(field.name);
    extend(mapped.fields, field.type.fields);
  }
}

}  // namespace

const MappedField* find_mapped_field(std::span<const MappedField> level, std::string_view name) {
  for (const MappedField& mapped : level) {
    if (std::ranges::contains(mapped.names, name)) return &mapped;
  }
  return nullptr;
}

NameMapping make_name_mapping(const Schema& schema) { return update_name_mapping({}, schema); }

NameMapping update_name_mapping(const NameMapping& mapping, const Schema& schema) {
  NameMapping updated = mapping;
  extend(updated, schema.fields);
  return updated;
}

}  // namespace bergy
