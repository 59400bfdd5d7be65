#include "format/schema_change.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "format/field_tree.h"
#include "format/fresh_id.h"
#include "format/name_mapping.h"
#include "format/value_conversion.h"

namespace bergy {
namespace {

// Each is followed by a column's dotted name.
constexpr std::array<std::string_view, 6> kColumnPropertyPrefixes = {
    "write.metadata.metrics.column.",         "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.stats-enabled.column.",    "write.parquet.dict-encoding-enabled.column."};

template <typename PartitionOrSortField>
bool reads(const PartitionOrSortField& field, int32_t column_id) {
  return field.transform.kind != TransformKind::Void &&
         (field.source_id == column_id ||
          std::ranges::contains(field.further_source_ids, column_id));
}

class SchemaEditor {
 public:
  explicit SchemaEditor(const TableMetadata& table)
      : table_(table), schema_(table.schema()), last_id_(table.last_column_id) {}

  const Schema& schema() const { return schema_; }

  void apply(const SchemaChange& change) {
    std::map<int32_t, Type> former_types;
    for_each_field(schema_.fields, [&](const Field& field) {
      if (!field.initial_default.is_null() || !field.write_default.is_null())
        former_types.emplace(field.id, field.type);
    });
    std::visit(*this, change);
    for_each_field(schema_.fields, [&](const Field& field) {
      if (const auto former = former_types.find(field.id); former != former_types.end())
        reshape_defaults(own(field), former->second);
    });
  }

  void operator()(const AddColumn& change) {
    Field* parent = change.parent.empty() ? nullptr : &edit(change.parent, "add a field to");
    if (parent != nullptr && is_collection_of_structs(parent->type))
      parent = &parent->type.fields.back();
    if (parent != nullptr && parent->type.kind != TypeKind::Struct)
      refuse("add a field to", *parent, "it is not a struct");
    std::vector<Field>& siblings = parent != nullptr ? parent->type.fields : schema_.fields;
    check_name_is_free(siblings, change.field.name);
    const bool has_stored_rows = parent == nullptr || parent->id <= table_.last_column_id;
    if (change.field.required && change.field.initial_default.is_null() && has_stored_rows) {
      throw Error(
          ErrorKind::InvalidArgument,
          format_text("Cannot add the required column '{}': stored rows have no value for it",
                      change.field.name),
          {.hint = "Make it optional, or give it a default, which needs format version 3."});
    }
    Field field = numbered(change.field);
    if (field.write_default.is_null()) field.write_default = field.initial_default;
    if (!field.write_default.is_null()) check_defaults_are_supported(field.name);
    insert(siblings, std::move(field), change.position);
  }

  void operator()(const DropColumn& change) {
    const Field& field = edit(change.column, "drop");
    for_each_field({&field, 1}, [&](const Field& part) { check_unused(field, part.id); });
    std::vector<Field>& siblings = siblings_of(field, "drop");
    siblings.erase(siblings.begin() + (&field - siblings.data()));
  }

  void operator()(const RenameColumn& change) {
    Field& field = edit(change.column, "rename");
    const std::vector<Field>& siblings = siblings_of(field, "rename");
    if (field.name != change.name) check_name_is_free(siblings, change.name);
    field.name = change.name;
  }

  void operator()(const MoveColumn& change) {
    Field& field = edit(change.column, "move");
    std::vector<Field>& siblings = siblings_of(field, "move");
    if (find_by_name(siblings, change.position.sibling) == &field)
      refuse("move", field, "it cannot be placed next to itself");
    const auto place = siblings.begin() + (&field - siblings.data());
    Field moved = std::move(field);
    siblings.erase(place);
    insert(siblings, std::move(moved), change.position);
  }

  void operator()(const WidenColumn& change) {
    if (schema_.field(change.column).type == change.type) return;
    Field& field = edit(change.column, "change the type of");
    if (!can_promote(field.type, change.type, table_.format_version)) {
      const bool needs_upgrade = can_promote(field.type, change.type, kLatestFormatVersion);
      refuse("change the type of", field,
             format_text("{} to {} {}", to_string(field.type), to_string(change.type),
                         needs_upgrade ? "needs format version 3" : "is not a safe promotion"));
    }
    if (field.type.kind == TypeKind::Date) check_partitions_keep_values(field);
    field.type = change.type;
    field.type.fields = assign_fresh_ids({.fields = change.type.fields}, last_id_).fields;
  }

  void operator()(const SetColumnRequired& change) {
    if (schema_.field(change.column).required == change.required) return;
    Field& field = edit(change.column, "change");
    if (change.required) refuse("require", field, "stored rows may hold nulls");
    field.required = false;
  }

  void operator()(const SetColumnDoc& change) {
    Field& field = edit(change.column, "comment on");
    siblings_of(field, "comment on");
    field.doc = change.doc;
  }

  void operator()(const SetColumnDefault& change) {
    Field& field = edit(change.column, "set the default of");
    siblings_of(field, "set the default of");
    if (!change.write_default.is_null()) check_defaults_are_supported(field.name);
    if (!is_value_of(field.type, change.write_default))
      refuse("set the default of", field, "the value is not of type " + to_string(field.type));
    field.write_default = change.write_default;
  }

  void operator()(const SetIdentifierFields& change) {
    std::vector<int32_t> ids;
    for (const ColumnPath& column : change.columns) {
      const int32_t id = schema_.field(column).id;
      if (!std::ranges::contains(ids, id)) ids.push_back(id);
    }
    if (!std::ranges::is_permutation(ids, schema_.identifier_field_ids))
      schema_.identifier_field_ids = std::move(ids);
  }

  void operator()(const UnionByName& change) { unite({}, change.schema.fields); }

 private:
  [[noreturn]] void refuse(std::string_view action, const Field& field,
                           std::string_view reason) const {
    fail(ErrorKind::InvalidArgument, "Cannot {} column '{}': {}", action, schema_.name_of(field.id),
         reason);
  }

  // `schema_` is this editor's own copy, so what its lookups find may be changed.
  static Field& own(const Field& field) { return const_cast<Field&>(field); }

  Field& edit(const ColumnPath& path, std::string_view action) {
    const Field& field = schema_.field(path);
    const std::vector<const Field*> chain = schema_.ancestry(field.id);
    for (size_t i = 1; i < chain.size(); ++i) {
      const Type& outer = chain[i - 1]->type;
      if (outer.kind == TypeKind::Map && chain[i] == &outer.fields.front())
        refuse(action, field, "the keys of a map cannot change");
    }
    return own(field);
  }

  // Refuses a list's element and a map's value.
  std::vector<Field>& siblings_of(const Field& field, std::string_view action) {
    const std::vector<const Field*> chain = schema_.ancestry(field.id);
    if (chain.size() == 1) return schema_.fields;
    Type& outer = own(*chain[chain.size() - 2]).type;
    if (outer.kind != TypeKind::Struct)
      refuse(action, field, "it is a fixed part of its list or map");
    return outer.fields;
  }

  Field numbered(const Field& field) {
    return assign_fresh_ids({.fields = {field}}, last_id_).fields.front();
  }

  static void insert(std::vector<Field>& siblings, Field field, const ColumnPosition& position) {
    using enum ColumnPosition::Kind;
    auto place = position.kind == First ? siblings.begin() : siblings.end();
    if (position.kind == After || position.kind == Before) {
      const Field* sibling = find_by_name(siblings, position.sibling);
      if (sibling == nullptr) {
        fail(ErrorKind::InvalidArgument,
             "Cannot place '{}' next to '{}': its struct has no such column", field.name,
             position.sibling);
      }
      place = siblings.begin() + (sibling - siblings.data()) + (position.kind == After ? 1 : 0);
    }
    siblings.insert(place, std::move(field));
  }

  static void check_name_is_free(const std::vector<Field>& siblings, const std::string& name) {
    if (std::ranges::contains(siblings, name, &Field::name))
      fail(ErrorKind::InvalidArgument, "Column '{}' already exists", name);
  }

  void check_defaults_are_supported(const std::string& name) const {
    if (table_.format_version >= 3) return;
    throw Error(ErrorKind::InvalidArgument,
                format_text("A default value for column '{}' needs format version 3", name),
                {.hint = "Set the table property 'format-version' to 3."});
  }

  void check_unused(const Field& dropped, int32_t id) const {
    if (std::ranges::contains(schema_.identifier_field_ids, id)) {
      refuse("drop", dropped, "it is among the identifier fields; change those first");
    }
    for (const PartitionField& field : table_.spec().fields) {
      if (reads(field, id))
        refuse("drop", dropped,
               format_text("partition field '{}' uses it; drop that first", field.name));
    }
    for (const SortField& field : table_.sort_order().fields) {
      if (reads(field, id)) refuse("drop", dropped, "the sort order uses it; change that first");
    }
  }

  // A date and its timestamp agree only in their year, month and day. Old specs count too: their
  // files may still be in the table.
  void check_partitions_keep_values(const Field& date) const {
    for (const PartitionSpec& spec : table_.specs) {
      for (const PartitionField& field : spec.fields) {
        const TransformKind kind = field.transform.kind;
        if (reads(field, date.id) && (kind < TransformKind::Year || kind > TransformKind::Day)) {
          refuse("change the type of", date,
                 format_text("the values of partition field '{}' would change", field.name));
        }
      }
    }
  }

  void unite(const ColumnPath& parent, std::span<const Field> incoming) {
    for (const Field& field : incoming) {
      const Field* known = find_by_name(
          parent.empty() ? schema_.fields : schema_.field(parent).type.fields, field.name);
      // Names that differ in case alone are two columns where `incoming` has both.
      if (known != nullptr && known->name != field.name &&
          std::ranges::contains(incoming, known->name, &Field::name))
        known = nullptr;
      if (known == nullptr) {
        (*this)(AddColumn{.parent = parent,
                          .field = {.name = field.name, .type = field.type, .doc = field.doc}});
        continue;
      }
      ColumnPath path = parent;
      path.push_back(known->name);
      if (field.type.is_nested() && field.type.kind == known->type.kind) {
        unite(path, field.type.fields);
      } else if (!can_promote(field.type, known->type, kLatestFormatVersion)) {
        (*this)(WidenColumn{.column = path, .type = field.type});
      }
    }
  }

  const TableMetadata& table_;
  Schema schema_;
  int32_t last_id_;
};

void check_no_struct_is_emptied(const Schema& before, const Schema& after) {
  if (after.fields.empty()) fail(ErrorKind::InvalidArgument, "Cannot drop every column of a table");
  for_each_field(after.fields, [&](const Field& field) {
    if (field.type.kind != TypeKind::Struct || !field.type.fields.empty()) return;
    const Field* former = before.find(field.id);
    if (former != nullptr && !former->type.fields.empty()) {
      fail(ErrorKind::InvalidArgument, "Cannot drop every field of '{}': drop the column itself",
           after.name_of(field.id));
    }
  });
}

// Java cannot load a table where a partition field has the name of a column other than its source.
void check_partition_names(const TableMetadata& table, const Schema& after) {
  for (const PartitionSpec& spec : table.specs) {
    for (const PartitionField& field : spec.fields) {
      const auto column = std::ranges::find(after.fields, field.name, &Field::name);
      if (column == after.fields.end() || column->id == field.source_id) continue;
      if (after.find(field.source_id) != nullptr &&
          table.schema().name_of(column->id) != field.name) {
        fail(ErrorKind::InvalidArgument,
             "Cannot name a column '{}': a partition field has that name", field.name);
      }
    }
  }
}

Properties follow_columns(const Properties& properties, const Schema& before, const Schema& after) {
  std::map<std::string, int32_t, std::less<>> ids;
  for_each_field(before.fields,
                 [&](const Field& field) { ids.emplace(before.name_of(field.id), field.id); });
  Properties followed;
  for (const auto& [key, value] : properties) {
    const auto prefix = std::ranges::find_if(
        kColumnPropertyPrefixes, [&](std::string_view start) { return key.starts_with(start); });
    const auto id =
        prefix != kColumnPropertyPrefixes.end() ? ids.find(key.substr(prefix->size())) : ids.end();
    if (key == kNameMappingProperty) {
      const NameMapping mapping = parse_name_mapping(value);
      const NameMapping updated = update_name_mapping(mapping, after);
      followed.emplace(key, updated == mapping ? value : to_json(updated));
    } else if (id == ids.end()) {
      followed.emplace(key, value);
    } else if (after.find(id->second) != nullptr) {
      followed[std::string(*prefix) + after.name_of(id->second)] = value;
    }
  }
  return followed;
}

void append_property_updates(const Properties& before, const Properties& after,
                             TableUpdates& updates) {
  update::RemoveProperties removed;
  for (const auto& [key, value] : before) {
    if (!after.contains(key)) removed.keys.push_back(key);
  }
  update::SetProperties set;
  std::ranges::set_difference(after, before, std::inserter(set.properties, set.properties.end()));
  if (!removed.keys.empty()) updates.emplace_back(std::move(removed));
  if (!set.properties.empty()) updates.emplace_back(std::move(set));
}

}  // namespace

TableUpdates evolve_schema(const TableMetadata& table, std::span<const SchemaChange> changes) {
  SchemaEditor editor(table);
  for (const SchemaChange& change : changes) editor.apply(change);
  const Schema& before = table.schema();
  Schema after = editor.schema();
  if (after == before) return {};
  check_no_struct_is_emptied(before, after);
  validate(after, table.format_version);
  check_partition_names(table, after);
  after.id = fresh_id(table.schemas, after.id);

  TableUpdates updates = {update::AddSchema{after}, update::SetCurrentSchema{}};
  append_property_updates(table.properties, follow_columns(table.properties, before, after),
                          updates);
  return updates;
}

}  // namespace bergy
