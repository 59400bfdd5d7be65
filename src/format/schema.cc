#include "format/schema.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "format/field_tree.h"
#include "format/identifier.h"
#include "format/limits.h"
#include "format/metadata_columns.h"
#include "format/value_conversion.h"

namespace bergy {
namespace {

const Field* find_by_id(std::span<const Field> fields, int32_t id) {
  for (const Field& field : fields) {
    if (field.id == id) return &field;
    if (const Field* inner = find_by_id(field.type.fields, id)) return inner;
  }
  return nullptr;
}

bool trace(std::span<const Field> fields, int32_t id, std::vector<const Field*>& chain) {
  for (const Field& field : fields) {
    chain.push_back(&field);
    if (field.id == id || trace(field.type.fields, id, chain)) return true;
    chain.pop_back();
  }
  return false;
}

// The fields along `path`; empty when it leads nowhere. "element" and "value" may be left out on
// the way into a struct.
std::vector<const Field*> follow(std::span<const Field> fields, const ColumnPath& path) {
  std::vector<const Field*> chain;
  for (const std::string& name : path) {
    const Field* next = find_by_name(fields, name);
    if (next == nullptr && !chain.empty() && is_collection_of_structs(chain.back()->type)) {
      chain.push_back(&fields.back());
      next = find_by_name(fields.back().type.fields, name);
    }
    if (next == nullptr) return {};
    chain.push_back(next);
    fields = next->type.fields;
  }
  return chain;
}

ColumnPath path_of(std::span<const Field* const> chain) {
  ColumnPath path;
  for (const Field* field : chain) path.push_back(field->name);
  return path;
}

void list_names(std::span<const Field> fields, const std::string& prefix,
                std::vector<std::string>& names) {
  for (const Field& field : fields) {
    const std::string name = prefix + to_dotted_name({field.name});
    names.push_back(name);
    list_names(field.type.fields, name + '.', names);
  }
}

std::optional<Field> prune(const Field& field, const std::set<int32_t>& ids) {
  if (ids.contains(field.id)) return field;
  std::vector<Field> children;
  bool holds_selection = false;
  for (const Field& child : field.type.fields) {
    std::optional<Field> kept = prune(child, ids);
    holds_selection = holds_selection || kept.has_value();
    // A map needs its values, and the whole of its keys.
    const bool is_key = &child == &field.type.fields.front();
    if (field.type.kind == TypeKind::Map && (is_key || !kept)) kept = child;
    if (kept) children.push_back(std::move(*kept));
  }
  if (!holds_selection) return std::nullopt;
  Field pruned = field;
  pruned.type.fields = std::move(children);
  reshape_defaults(pruned, field.type);
  return pruned;
}

// Why `field` cannot be in a table, if so.
std::optional<std::string> find_fault(const Field& field, int format_version) {
  const Type& type = field.type;
  if (field.id < 0 || field.id >= reserved::kFirstId) {
    return format_text("has the id {}, which is reserved", field.id);
  }
  if (first_format_version(type.kind) > format_version) {
    return format_text("has type {}, which needs format version {}", to_string(type),
                       first_format_version(type.kind));
  }
  if (type.kind == TypeKind::Unknown && field.required)
    return "has type unknown, so it must be optional";
  if (type.kind == TypeKind::List && type.fields.size() != 1) return "needs one element type";
  if (type.kind == TypeKind::Map && (type.fields.size() != 2 || !type.fields.front().required)) {
    return "needs a required key and a value";
  }
  // A write default alone changes nothing for readers, and other engines store one in any version.
  if (!field.initial_default.is_null() && format_version < 3) {
    return "has a default value, which needs format version 3";
  }
  const bool is_spatial = type.kind == TypeKind::Geometry || type.kind == TypeKind::Geography;
  for (const Value* value : {&field.initial_default, &field.write_default}) {
    if (!is_value_of(type, *value) || (is_spatial && !value->is_null())) {
      return format_text("has a default that type {} does not allow", to_string(type));
    }
  }
  return std::nullopt;
}

void validate_fields(std::span<const Field> fields, const std::string& prefix, int format_version,
                     std::set<int32_t>& ids) {
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    const std::string name = prefix + field.name;
    if (field.name.empty()) fail(ErrorKind::InvalidArgument, "A column needs a name");
    if (!names.insert(field.name).second)
      fail(ErrorKind::InvalidArgument, "Two columns are named '{}'", name);
    if (!ids.insert(field.id).second) {
      fail(ErrorKind::InvalidArgument, "Column '{}' repeats the id {}", name, field.id);
    }
    if (const auto fault = find_fault(field, format_version)) {
      fail(ErrorKind::InvalidArgument, "Column '{}' {}", name, *fault);
    }
    validate_fields(field.type.fields, name + '.', format_version, ids);
  }
}

void validate_identifier_field(const Schema& schema, int32_t id) {
  const std::vector<const Field*> chain = schema.ancestry(id);
  if (chain.empty()) fail(ErrorKind::InvalidArgument, "Identifier field {} is not a column", id);
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorKind::InvalidArgument, "Column '{}' cannot be an identifier field: {}",
         schema.name_of(id), reason);
  };
  const Type& type = chain.back()->type;
  if (type.is_nested() || type.is_floating() || type.kind == TypeKind::Variant) {
    refuse("it has type " + to_string(type));
  }
  if (is_repeated(chain)) refuse("it is inside a list or a map");
  if (is_nullable(chain)) refuse("it is optional, or inside an optional struct");
}

// Siblings are numbered before their children, as other implementations do.
void renumber(std::span<Field> fields, std::span<const Field> base, int32_t& last_id,
              std::map<int32_t, int32_t>& new_ids) {
  std::vector<std::span<const Field>> base_children;
  for (Field& field : fields) {
    const auto known = std::ranges::find(base, field.name, &Field::name);
    const int32_t id = known != base.end() ? known->id : ++last_id;
    new_ids.emplace(field.id, id);
    field.id = id;
    base_children.push_back(known != base.end() ? known->type.fields : std::span<const Field>());
  }
  for (size_t i = 0; i < fields.size(); ++i)
    renumber(fields[i].type.fields, base_children[i], last_id, new_ids);
}

}  // namespace

const Field* Schema::find(int32_t field_id) const { return find_by_id(fields, field_id); }

const Field* Schema::find(const ColumnPath& path) const {
  const std::vector<const Field*> chain = follow(fields, path);
  return chain.empty() ? nullptr : chain.back();
}

const Field& Schema::field(const ColumnPath& path) const {
  if (const Field* found = find(path)) return *found;
  std::vector<std::string> names;
  list_names(fields, "", names);
  const std::string name = to_dotted_name(path);
  throw Error(ErrorKind::NotFound, format_text("There is no column '{}'", name),
              {.hint = suggest_nearest(name, names)});
}

ColumnPath Schema::resolve(std::string_view name) const {
  if (std::ranges::contains(fields, name, &Field::name)) return {std::string(name)};
  const ColumnPath path = parse_dotted_name(name);
  field(path);
  return path_of(follow(fields, path));
}

std::vector<const Field*> Schema::ancestry(int32_t field_id) const {
  std::vector<const Field*> chain;
  trace(fields, field_id, chain);
  return chain;
}

std::string Schema::name_of(int32_t field_id) const {
  return join(path_of(ancestry(field_id)), ".");
}

int32_t Schema::highest_field_id() const {
  int32_t highest = 0;
  for_each_field(fields, [&](const Field& field) { highest = std::max(highest, field.id); });
  return highest;
}

Schema Schema::select(std::span<const int32_t> field_ids) const {
  const std::set<int32_t> ids(field_ids.begin(), field_ids.end());
  Schema selected{.id = id};
  for (const Field& field : fields) {
    if (auto kept = prune(field, ids)) selected.fields.push_back(std::move(*kept));
  }
  const auto is_kept = [&](int32_t field_id) { return selected.find(field_id) != nullptr; };
  if (std::ranges::all_of(identifier_field_ids, is_kept))
    selected.identifier_field_ids = identifier_field_ids;
  return selected;
}

void make_optional(std::vector<Field>& fields) {
  for (Field& field : fields) {
    field.required = false;
    if (field.type.kind == TypeKind::Struct) make_optional(field.type.fields);
  }
}

void for_each_field(std::span<const Field> fields, const std::function<void(const Field&)>& visit) {
  for (const Field& field : fields) {
    visit(field);
    for_each_field(field.type.fields, visit);
  }
}

void validate(const Schema& schema, int format_version) {
  check_limits(ErrorKind::InvalidArgument, schema);
  std::set<int32_t> ids;
  validate_fields(schema.fields, "", format_version, ids);
  for (const int32_t id : schema.identifier_field_ids) validate_identifier_field(schema, id);
}

Schema assign_fresh_ids(const Schema& schema, int32_t& last_column_id, const Schema* base) {
  Schema fresh = schema;
  std::map<int32_t, int32_t> new_ids;
  renumber(fresh.fields, base != nullptr ? base->fields : std::span<const Field>(), last_column_id,
           new_ids);
  for (int32_t& id : fresh.identifier_field_ids) {
    const auto found = new_ids.find(id);
    if (found == new_ids.end())
      fail(ErrorKind::InvalidArgument, "Identifier field {} is not a column", id);
    id = found->second;
  }
  return fresh;
}

}  // namespace bergy
