#include "format/table_creation.h"

#include <algorithm>

#include "base/error.h"

namespace bergy {
namespace {

std::vector<int32_t> ids_in_order(const Schema& schema) {
  std::vector<int32_t> ids;
  for_each_field(schema.fields, [&](const Field& field) { ids.push_back(field.id); });
  return ids;
}

template <typename Transformed>
void renumber_sources(std::vector<Transformed>& fields, const Schema& given, const Schema& fresh) {
  const std::vector<int32_t> from = ids_in_order(given);
  const std::vector<int32_t> to = ids_in_order(fresh);
  const auto renumber = [&](int32_t& id) {
    if (std::ranges::count(from, id) != 1) {
      fail(ErrorKind::InvalidArgument, "source-id {} is not the id of exactly one column", id);
    }
    id = to[std::ranges::find(from, id) - from.begin()];
  };
  for (Transformed& field : fields) {
    renumber(field.source_id);
    std::ranges::for_each(field.further_source_ids, renumber);
  }
}

}  // namespace

TableUpdates updates_to_create(const TableDefinition& definition, const std::string& uuid,
                               PartitionSpec spec, SortOrder order) {
  for (int32_t id = kFirstPartitionFieldId; PartitionField& field : spec.fields)
    field.field_id = id++;
  TableUpdates updates = updates_to_create(definition, uuid);
  for (TableUpdate& update : updates) {
    if (const auto* added = std::get_if<update::AddSchema>(&update)) {
      renumber_sources(spec.fields, definition.schema, added->schema);
      renumber_sources(order.fields, definition.schema, added->schema);
    }
    if (auto* added = std::get_if<update::AddSpec>(&update)) added->spec = spec;
    if (auto* added = std::get_if<update::AddSortOrder>(&update)) added->sort_order = order;
  }
  return updates;
}

}  // namespace bergy
