#include "data/read/stored_field.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include "base/text.h"
#include "data/arrow_types.h"

namespace bergy {
namespace {

using MappingLevel = std::span<const MappedField>;

std::optional<int32_t> id_of(const arrow::Field& field) {
  const int index = field.metadata() ? field.metadata()->FindKey(kFieldIdKey) : -1;
  if (index < 0) return std::nullopt;
  const std::optional<int64_t> id = parse_integer(field.metadata()->value(index));
  if (!id || *id < 0 || !std::in_range<int32_t>(*id)) return std::nullopt;
  return static_cast<int32_t>(*id);
}

// The parts of lists and maps go by their roles, whatever a file calls them.
StoredField describe(const arrow::Field& field, std::string_view name, MappingLevel level,
                     int& next_leaf) {
  StoredField stored{.type = field.type(), .id = id_of(field)};
  const MappedField* mapped = find_mapped_field(level, name);
  if (mapped != nullptr && !stored.id) {
    stored.id = mapped->field_id;
    stored.id_is_mapped = true;
  }
  const MappingLevel below = mapped != nullptr ? MappingLevel(mapped->fields) : MappingLevel();
  const arrow::DataType& type = *stored.type;
  if (type.id() == arrow::Type::STRUCT) {
    for (const auto& child : type.fields())
      stored.children.push_back(describe(*child, child->name(), below, next_leaf));
  } else if (type.id() == arrow::Type::LIST) {
    stored.children.push_back(describe(*type.field(0), "element", below, next_leaf));
  } else if (type.id() == arrow::Type::MAP) {
    StoredField& entries = stored.children.emplace_back(type.field(0)->type());
    entries.children.push_back(describe(*entries.type->field(0), "key", below, next_leaf));
    entries.children.push_back(describe(*entries.type->field(1), "value", below, next_leaf));
  } else {
    stored.leaf = next_leaf++;
  }
  return stored;
}

}  // namespace

bool StoredField::has_ids() const {
  return id || std::ranges::any_of(children, &StoredField::has_ids);
}

bool StoredField::has_leaves() const {
  return leaf >= 0 || std::ranges::any_of(children, &StoredField::has_leaves);
}

bool StoredField::is_wanted_in_nanos() const {
  return wanted != nullptr &&
         (wanted->kind == TypeKind::TimestampNs || wanted->kind == TypeKind::TimestampTzNs);
}

void StoredField::select_all() {
  selected = has_leaves();
  for (StoredField& child : children) child.select_all();
}

void StoredField::select_enough() {
  selected = true;
  if (std::ranges::any_of(children, &StoredField::selected)) return;
  if (type->id() == arrow::Type::MAP) {
    children[0].selected = true;
    for (StoredField& part : children[0].children) part.select_enough();
    return;
  }
  const auto child = std::ranges::find_if(children, &StoredField::has_leaves);
  if (child != children.end()) child->select_enough();
}

std::vector<const StoredField*> StoredField::finish_selection() {
  if (leaf >= 0) return {this};
  std::vector<const StoredField*> leaves;
  int count = 0;
  for (StoredField& child : children) {
    if (!child.selected) continue;
    child.index = count++;
    leaves.append_range(child.finish_selection());
  }
  return leaves;
}

StoredField make_stored_tree(const arrow::FieldVector& columns, const NameMapping* mapping) {
  StoredField root{.type = arrow::struct_(columns)};
  int next_leaf = 0;
  root.children.reserve(columns.size());
  for (const auto& column : columns) {
    root.children.push_back(describe(*column, column->name(),
                                     mapping != nullptr ? MappingLevel(*mapping) : MappingLevel(),
                                     next_leaf));
  }
  return root;
}

}  // namespace bergy
