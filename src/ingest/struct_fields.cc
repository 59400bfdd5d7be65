#include "ingest/struct_fields.h"

#include "ingest/names.h"

namespace bergy::ingest {
namespace {

using Matches = std::vector<std::optional<size_t>>;

// A map's keys and values lie in a struct of their own.
const arrow::FieldVector& children_of(const arrow::DataType& given) {
  return given.id() == arrow::Type::MAP ? given.field(0)->type()->fields() : given.fields();
}

// For each of the children of `given`, its position in `type`. Empty where the shapes differ.
Matches match_children(const arrow::DataType& given, const Type& type) {
  const arrow::Type::type id = given.id();
  if (type.kind == TypeKind::Map && id == arrow::Type::MAP) return {size_t{0}, size_t{1}};
  if (type.kind == TypeKind::List && (id == arrow::Type::LIST || id == arrow::Type::LARGE_LIST)) {
    return {size_t{0}};
  }
  if (type.kind != TypeKind::Struct || id != arrow::Type::STRUCT) return {};
  std::vector<std::string> names;
  for (const auto& field : given.fields()) names.push_back(field->name());
  return match_names(names, names_of(type.fields));
}

std::shared_ptr<arrow::ArrayData> matched(const std::shared_ptr<arrow::ArrayData>& given,
                                          const Type& type) {
  const Matches matches = match_children(*given->type, type);
  if (matches.empty()) return given;
  const bool is_map = type.kind == TypeKind::Map;
  const arrow::ArrayData& original = is_map ? *given->child_data.front() : *given;
  auto parent = original.Copy();
  parent->child_data.clear();
  arrow::FieldVector fields;
  for (size_t i = 0; i < matches.size(); ++i) {
    const std::optional<size_t> match = matches[i];
    if (!match) continue;
    const Field& field = type.fields[*match];
    const auto& child =
        parent->child_data.emplace_back(matched(original.child_data[i], field.type));
    fields.push_back(original.type->fields()[i]->WithName(field.name)->WithType(child->type));
  }
  switch (original.type->id()) {
    case arrow::Type::LIST: parent->type = arrow::list(fields.front()); break;
    case arrow::Type::LARGE_LIST: parent->type = arrow::large_list(fields.front()); break;
    default: parent->type = arrow::struct_(fields);
  }
  if (!is_map) return parent;
  auto map = given->Copy();
  map->type = std::make_shared<arrow::MapType>(given->type->field(0)->WithType(parent->type));
  map->child_data = {std::move(parent)};
  return map;
}

}  // namespace

std::vector<std::string> extra_struct_fields(const arrow::DataType& given, const Type& type,
                                             const std::string& path) {
  std::vector<std::string> extra;
  const Matches matches = match_children(given, type);
  for (size_t i = 0; i < matches.size(); ++i) {
    const arrow::Field& child = *children_of(given)[i];
    if (const std::optional<size_t> match = matches[i]) {
      const Field& field = type.fields[*match];
      extra.append_range(extra_struct_fields(*child.type(), field.type, path + "." + field.name));
    } else {
      extra.push_back(path + "." + child.name());
    }
  }
  return extra;
}

ArrayPtr match_struct_fields(const ArrayPtr& given, const Type& type) {
  return type.is_nested() ? arrow::MakeArray(matched(given->data(), type)) : given;
}

}  // namespace bergy::ingest
