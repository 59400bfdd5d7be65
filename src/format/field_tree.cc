#include "format/field_tree.h"

#include <algorithm>

#include "base/text.h"

namespace bergy {
namespace {

Value reshape(const Value& value, const Type& from, const Type& to) {
  const auto* items = std::get_if<std::vector<Value>>(&value);
  if (items == nullptr) return promote(value, from, to);
  if (items->empty() || from.fields.empty()) return value;
  std::vector<Value> reshaped;
  if (to.kind == TypeKind::Struct) {
    for (const Field& field : to.fields) {
      const size_t i = std::ranges::find(from.fields, field.id, &Field::id) - from.fields.begin();
      const bool is_held = i < std::min(items->size(), from.fields.size());
      reshaped.push_back(is_held ? reshape((*items)[i], from.fields[i].type, field.type) : Value());
    }
  } else {
    for (size_t i = 0; i < items->size(); ++i) {
      const size_t child = i % from.fields.size();
      reshaped.push_back(reshape((*items)[i], from.fields[child].type, to.fields[child].type));
    }
  }
  return reshaped;
}

}  // namespace

const Field* find_by_name(std::span<const Field> siblings, std::string_view name) {
  const Field* similar = nullptr;
  int similar_count = 0;
  for (const Field& field : siblings) {
    if (field.name == name) return &field;
    if (equals_ignoring_case(field.name, name)) {
      similar = &field;
      ++similar_count;
    }
  }
  return similar_count == 1 ? similar : nullptr;
}

bool is_collection_of_structs(const Type& type) {
  return type.kind != TypeKind::Struct && !type.fields.empty() &&
         type.fields.back().type.kind == TypeKind::Struct;
}

bool is_repeated(std::span<const Field* const> chain) {
  return !chain.empty() && std::any_of(chain.begin(), chain.end() - 1, [](const Field* field) {
    return field->type.kind != TypeKind::Struct;
  });
}

bool is_nullable(std::span<const Field* const> chain) {
  return !std::ranges::all_of(chain, &Field::required);
}

void reshape_defaults(Field& field, const Type& former) {
  field.initial_default = reshape(field.initial_default, former, field.type);
  field.write_default = reshape(field.write_default, former, field.type);
}

}  // namespace bergy
