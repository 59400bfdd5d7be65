#include "data/read/file_projection.h"

#include <unordered_map>

#include <arrow/type.h>

#include "data/read/conversion.h"
#include "format/metadata_columns.h"

namespace bergy {
namespace {

using Kind = FieldSource::Kind;

class SourceFinder {
 public:
  SourceFinder(const FileRequest& request, const StoredField& root)
      : request_(request), file_has_ids_(root.has_ids()) {
    const DataFile& file = request.file;
    if (file.partition.empty()) return;
    const PartitionSpec& spec = request.table.metadata->spec(file.spec_id);
    for (size_t i = 0; i < std::min(spec.fields.size(), file.partition.size()); ++i) {
      if (spec.fields[i].transform.kind != TransformKind::Identity) continue;
      partition_values_.emplace(spec.fields[i].source_id, &file.partition[i]);
    }
  }

  // `parent` is null for a struct that the file lacks.
  std::vector<FieldSource> find_all(const std::vector<Field>& fields,
                                    const arrow::FieldVector& types, StoredField* parent) const {
    std::unordered_map<int32_t, StoredField*> by_id;
    for (StoredField& child : parent != nullptr ? parent->children : std::span<StoredField>()) {
      if (!child.id || !child.has_leaves()) continue;
      StoredField*& known = by_id[*child.id];
      if (known == nullptr || (known->id_is_mapped && !child.id_is_mapped)) known = &child;
    }
    std::vector<FieldSource> sources;
    sources.reserve(fields.size());
    for (size_t i = 0; i < fields.size(); ++i) {
      const auto stored = by_id.find(fields[i].id);
      FieldSource& source = sources.emplace_back(Kind::Constant, &fields[i], types[i]->type());
      with_context({.field = fields[i].name},
                   [&] { find(source, stored == by_id.end() ? nullptr : stored->second); });
    }
    return sources;
  }

 private:
  void find(FieldSource& source, StoredField* stored) const {
    const Field& field = *source.field;
    if (field.type.kind == TypeKind::Unknown || find_metadata(source, stored)) return;
    const auto partition = partition_values_.find(field.id);
    if (partition != partition_values_.end() && (stored == nullptr || stored->id_is_mapped)) {
      source.constant = *partition->second;
    } else if (stored != nullptr) {
      find_stored(source, *stored);
    } else {
      find_absent(source);
    }
  }

  bool find_metadata(FieldSource& source, StoredField* stored) const {
    const DataFile& file = request_.file;
    switch (source.field->id) {
      case reserved::kFile: source.constant = file.path; return true;
      case reserved::kSpecId: source.constant = int64_t{file.spec_id}; return true;
      case reserved::kPosition: source.kind = Kind::Position; return true;
      case reserved::kPartition:
        source.constant = request_.table.metadata->unify_partition(source.field->type, file.spec_id,
                                                                   file.partition);
        return true;
      case reserved::kRowId:
      case reserved::kLastUpdatedSequenceNumber: {
        // Rows have no lineage until their file has been given a first row id.
        if (!file.first_row_id) return true;
        if (stored != nullptr) find_stored(source, *stored);
        const bool is_row_id = source.field->id == reserved::kRowId;
        source.kind = is_row_id ? Kind::RowId : Kind::SequenceNumber;
        source.constant = is_row_id ? *file.first_row_id : request_.sequence_number;
        return true;
      }
      default: return false;
    }
  }

  void find_stored(FieldSource& source, StoredField& stored) const {
    const Type& type = source.field->type;
    const arrow::Type::type shape = stored.type->id();
    const bool is_variant = type.kind == TypeKind::Variant;
    const bool fits = is_variant         ? shape == arrow::Type::STRUCT
                      : type.is_nested() ? shape == source.type->id()
                                         : stored.leaf >= 0;
    // A column of the unknown type, all null, may have been promoted to anything.
    if (shape == arrow::Type::NA) return;
    if (!fits) refuse_stored_type(*stored.type, *source.type);

    source.kind = Kind::Stored;
    source.stored = &stored;
    if (is_variant) {
      stored.select_all();
    } else if (type.kind == TypeKind::Struct) {
      source.children = find_all(type.fields, source.type->fields(), &stored);
    } else if (type.kind == TypeKind::List) {
      find_parts(source, source.type->fields(), stored);
    } else if (type.kind == TypeKind::Map) {
      find_parts(source, source.type->field(0)->type()->fields(), stored.children[0]);
    } else {
      stored.wanted = &type;
    }
    stored.select_enough();
  }

  // An element, or a key and a value, are known by their places.
  void find_parts(FieldSource& source, const arrow::FieldVector& types, StoredField& parent) const {
    for (size_t i = 0; i < types.size(); ++i) {
      FieldSource& part = source.children.emplace_back(
          Kind::Constant, &source.field->type.fields[i], types[i]->type());
      if (part.field->type.kind != TypeKind::Unknown) find_stored(part, parent.children[i]);
      parent.children[i].select_enough();
    }
    parent.selected = true;
  }

  void find_absent(FieldSource& source) const {
    const Field& field = *source.field;
    if (field.type.kind == TypeKind::Struct &&
        (!field.initial_default.is_null() || holds_partition_value(field))) {
      source.kind = Kind::Assembled;
      source.children = find_all(field.type.fields, source.type->fields(), nullptr);
      return;
    }
    if (!file_has_ids_ && !request_.name_mapping) {
      throw Error(ErrorKind::Corrupt,
                  "the file has no field ids, and the table has no name mapping",
                  {.hint = format_text("Set the table property '{}'.", kNameMappingProperty)});
    }
    if (field.required && field.initial_default.is_null()) {
      fail(ErrorKind::Corrupt, "the file lacks the required field '{}', of id {}", field.name,
           field.id);
    }
    source.constant = field.initial_default;
  }

  bool holds_partition_value(const Field& field) const {
    const auto value = partition_values_.find(field.id);
    if (value != partition_values_.end()) return !value->second->is_null();
    return std::ranges::any_of(field.type.fields,
                               [&](const Field& child) { return holds_partition_value(child); });
  }

  const FileRequest& request_;
  bool file_has_ids_;
  std::unordered_map<int32_t, const Value*> partition_values_;  // By source id.
};

// The source of the field or, where an ancestor is a constant, of that ancestor.
const FieldSource* find_source(const std::vector<FieldSource>& sources,
                               std::span<const Field* const> ancestry) {
  if (ancestry.empty()) return nullptr;
  const auto source = std::ranges::find(sources, ancestry[0], &FieldSource::field);
  if (source == sources.end()) return nullptr;
  if (ancestry.size() == 1 || source->kind == Kind::Constant) return &*source;
  return find_source(source->children, ancestry.subspan(1));
}

}  // namespace

FileProjection::FileProjection(const arrow::FieldVector& stored, FileRequestPtr request,
                               ReadSchemaPtr wanted)
    : request_(std::move(request)),
      wanted_(std::move(wanted)),
      root_(make_stored_tree(stored, request_->name_mapping.get())),
      sources_(SourceFinder(*request_, root_)
                   .find_all(wanted_->schema.fields, wanted_->arrow->fields(), &root_)),
      leaves_(root_.finish_selection()) {}

std::optional<int> FileProjection::leaf_of(int32_t field_id) const {
  const FieldSource* source = find_source(sources_, wanted_->schema.ancestry(field_id));
  if (source == nullptr || source->kind != Kind::Stored || source->stored->leaf < 0)
    return std::nullopt;
  return source->stored->leaf;
}

Bounds FileProjection::bounds_of(int32_t field_id,
                                 const std::function<Bounds(int)>& bounds_of_leaf) const {
  const std::vector<const Field*> ancestry = wanted_->schema.ancestry(field_id);
  const FieldSource* source = find_source(sources_, ancestry);
  if (source == nullptr) return {};
  Bounds bounds;
  if (source->kind == Kind::Constant &&
      (source->constant.is_null() || !source->field->type.is_nested())) {
    bounds = bounds_from_constant(view_of(source->constant));
  } else if (source->kind == Kind::Stored && source->stored->leaf >= 0) {
    bounds = bounds_of_leaf(source->stored->leaf);
  }
  // Neither a constant nor every writer's statistics tell of null ancestors.
  if (ancestry.size() > 1) bounds.may_have_null = true;
  return bounds;
}

}  // namespace bergy
