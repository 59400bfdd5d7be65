#include "format/table_definition.h"

#include <algorithm>

#include "base/error.h"
#include "format/spec_change.h"
#include "format/table_properties.h"

namespace bergy {
namespace {

constexpr std::string_view kFormatVersion = "format-version";

int format_version_of(const Properties& properties, int fallback) {
  const auto chosen = properties.find(kFormatVersion);
  if (chosen == properties.end()) return fallback;
  const int64_t version = parse_integer(chosen->second).value_or(0);
  if (version < 1 || version > kLatestFormatVersion) {
    fail(version < 1 ? ErrorKind::InvalidArgument : ErrorKind::Unsupported,
         "format version {} is not supported: set 'format-version' from 1 to {}", chosen->second,
         kLatestFormatVersion);
  }
  return static_cast<int>(version);
}

Properties stored_properties(Properties properties) {
  properties.erase(std::string(kFormatVersion));
  for (const auto& [key, value] : properties) check_table_property(key, value);
  return properties;
}

// The spec that a table without a past would get.
PartitionSpec fresh_spec(const Schema& schema, const std::vector<std::string>& terms) {
  const TableMetadata blank{.schemas = {schema},
                            .current_schema_id = schema.id,
                            .specs = {PartitionSpec()},
                            .sort_orders = {SortOrder()}};
  std::vector<SpecChange> changes;
  changes.reserve(terms.size());
  for (const std::string& term : terms) changes.emplace_back(AddPartitionField{parse_term(term)});
  for (const TableUpdate& update : evolve_spec(blank, changes)) {
    if (const auto* added = std::get_if<update::AddSpec>(&update)) return {0, added->spec.fields};
  }
  return {};
}

const PartitionField* find_alike(const PartitionSpec& spec, const PartitionField& field) {
  const auto alike = std::ranges::find_if(spec.fields, [&](const PartitionField& other) {
    return other.source_id == field.source_id && other.transform == field.transform;
  });
  return alike == spec.fields.end() ? nullptr : &*alike;
}

// A field that the table has had keeps its id.
PartitionSpec with_known_field_ids(const TableMetadata& table, PartitionSpec spec) {
  int32_t last_id = table.last_partition_id;
  for (PartitionField& field : spec.fields) {
    const PartitionField* known = nullptr;
    for (const PartitionSpec& older : table.specs) {
      if (const PartitionField* alike = find_alike(older, field)) known = alike;
    }
    field.field_id = known != nullptr ? known->field_id : ++last_id;
  }
  return spec;
}

// Version 1 knows fields by position, so those no longer wanted stay in place as void.
PartitionSpec with_fields_in_place(const TableMetadata& table, const PartitionSpec& wanted) {
  PartitionSpec spec = table.spec();
  for (PartitionField& field : spec.fields) {
    if (const PartitionField* alike = find_alike(wanted, field)) {
      field.name = alike->name;
      continue;
    }
    field.transform = {.kind = TransformKind::Void};
    if (std::ranges::contains(wanted.fields, field.name, &PartitionField::name)) {
      field.name += format_text("_{}", field.field_id);
    }
  }
  int32_t last_id = table.last_partition_id;
  for (const PartitionField& field : wanted.fields) {
    if (find_alike(table.spec(), field) == nullptr) {
      spec.fields.emplace_back(field).field_id = ++last_id;
    }
  }
  return spec;
}

TableUpdates layout_updates(const Schema& schema, const PartitionSpec& spec,
                            const std::vector<std::string>& order_by) {
  std::vector<SortTerm> terms;
  terms.reserve(order_by.size());
  for (const std::string& term : order_by) terms.push_back(parse_sort_term(term));
  return {update::AddSchema{schema},
          update::SetCurrentSchema{},
          update::AddSpec{spec},
          update::SetDefaultSpec{},
          update::AddSortOrder{bind_sort_order(terms, schema)},
          update::SetDefaultSortOrder{}};
}

Schema numbered_schema(const TableDefinition& definition, int format_version,
                       const TableMetadata* table) {
  if (definition.schema.fields.empty()) {
    fail(ErrorKind::InvalidArgument, "a table needs at least one column");
  }
  int32_t last_column_id = table != nullptr ? table->last_column_id : 0;
  Schema schema = assign_fresh_ids(definition.schema, last_column_id,
                                   table != nullptr ? &table->schema() : nullptr);
  validate(schema, format_version);
  return schema;
}

}  // namespace

TableUpdates updates_to_create(const TableDefinition& definition, const std::string& uuid) {
  const int version = format_version_of(definition.properties, kDefaultFormatVersion);
  Properties properties = stored_properties(definition.properties);
  properties.try_emplace("write.parquet.compression-codec", "zstd");
  const Schema schema = numbered_schema(definition, version, nullptr);

  TableUpdates updates = {update::AssignUuid{uuid}, update::UpgradeFormatVersion{version}};
  updates.append_range(
      layout_updates(schema, fresh_spec(schema, definition.partition_by), definition.order_by));
  updates.emplace_back(update::SetLocation{definition.location});
  updates.emplace_back(update::SetProperties{std::move(properties)});
  return updates;
}

TableUpdates updates_to_replace(const TableMetadata& table, const TableDefinition& definition) {
  TableUpdates updates = updates_to_properties(table, definition.properties, {});
  const int version = format_version_of(definition.properties, table.format_version);
  const Schema schema = numbered_schema(definition, version, &table);
  const PartitionSpec wanted = fresh_spec(schema, definition.partition_by);
  const PartitionSpec spec =
      version == 1 ? with_fields_in_place(table, wanted) : with_known_field_ids(table, wanted);

  updates.emplace_back(update::RemoveRef{std::string(kMainBranch)});
  updates.append_range(layout_updates(schema, spec, definition.order_by));
  if (!definition.location.empty() && definition.location != table.location) {
    updates.emplace_back(update::SetLocation{definition.location});
  }
  return updates;
}

TableUpdates updates_to_properties(const TableMetadata& table, const Properties& set,
                                   const std::vector<std::string>& remove) {
  for (const std::string& key : remove) {
    if (set.contains(key)) {
      fail(ErrorKind::InvalidArgument, "the property '{}' cannot be both set and removed", key);
    }
  }
  TableUpdates updates;
  const int version = format_version_of(set, table.format_version);
  if (version < table.format_version) {
    fail(ErrorKind::InvalidArgument, "cannot downgrade a table from format version {} to {}",
         table.format_version, version);
  }
  if (version > table.format_version) updates.emplace_back(update::UpgradeFormatVersion{version});
  if (Properties stored = stored_properties(set); !stored.empty()) {
    updates.emplace_back(update::SetProperties{std::move(stored)});
  }
  if (!remove.empty()) updates.emplace_back(update::RemoveProperties{remove});
  return updates;
}

}  // namespace bergy
