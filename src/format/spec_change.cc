#include "format/spec_change.h"

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"
#include "format/fresh_id.h"
#include "format/transform_source.h"

namespace bergy {
namespace {

using enum TransformKind;

bool is_void(const PartitionField& field) { return field.transform.kind == Void; }
bool is_period(const Transform& transform) {
  return transform.kind >= Year && transform.kind <= Hour;
}

bool is_equivalent(const PartitionField& a, const PartitionField& b) {
  return a.source_id == b.source_id && a.transform == b.transform;
}

std::string suffix_of(const Transform& transform) {
  switch (transform.kind) {
    case Identity: return "";
    case Bucket: return "_bucket";
    case Truncate: return "_trunc";
    case Void: return "_null";
    case Year:
    case Month:
    case Day:
    case Hour:
    case Unknown: break;
  }
  return '_' + to_string(transform);
}

class SpecEditor {
 public:
  explicit SpecEditor(const TableMetadata& table)
      : table_(table), schema_(table.schema()), last_id_(table.last_partition_id) {
    for (const PartitionSpec& spec : table.specs) {
      if (spec.id == table.default_spec_id) original_ = spec.fields;
      history_.insert(history_.end(), spec.fields.begin(), spec.fields.end());
    }
    for (const PartitionField& field : history_) last_id_ = std::max(last_id_, field.field_id);
    fields_ = original_;
    if (table.format_version == 1) restore_positions();
  }

  void add(const AddPartitionField& change) {
    PartitionField field{.source_id = schema_.field(change.term.column).id,
                         .name = change.name,
                         .transform = change.term.transform};
    check_addable(field, change.term);
    const PartitionField* known = find_reusable(field);
    field.field_id = known != nullptr ? known->field_id : ++last_id_;
    if (field.name.empty())
      field.name =
          known != nullptr && is_free(known->name, field) ? known->name : default_name(field);
    claim_name(field);
    added_.push_back(field);
    const auto placeholder = std::ranges::find(fields_, field.field_id, &PartitionField::field_id);
    if (placeholder != fields_.end()) {
      *placeholder = std::move(field);
    } else {
      fields_.push_back(std::move(field));
    }
  }

  void drop(const DropPartitionField& change) {
    const auto field = find_to_drop(change.term);
    const auto has_its_id = [&](const PartitionField& other) {
      return other.field_id == field->field_id;
    };
    std::erase_if(added_, has_its_id);
    if (table_.format_version == 1) {
      make_void(*field);
    } else {
      fields_.erase(field);
    }
  }

  TableUpdates finish() const {
    if (fields_ == original_) return {};
    PartitionSpec spec{.id = fresh_id(table_.specs, 0), .fields = fields_};
    validate(spec, schema_);
    return {update::AddSpec{std::move(spec)}, update::SetDefaultSpec{}};
  }

 private:
  // Version 1 knows a field by its position, so a spec that starts afresh, as a replaced table's
  // does, keeps the places of all earlier fields.
  void restore_positions() {
    for (auto id = kFirstPartitionFieldId + static_cast<int32_t>(fields_.size()); id <= last_id_;
         ++id) {
      const auto known = std::ranges::find(history_, id, &PartitionField::field_id);
      if (known == history_.end()) return;
      PartitionField field = *known;
      make_void(field);
      if (!is_free(field.name, field)) field.name += format_text("_{}", id);
      fields_.push_back(std::move(field));
    }
  }

  void make_void(PartitionField& field) {
    voided_.push_back(field);
    field.transform = {.kind = Void};
    field.further_source_ids.clear();
  }

  void check_addable(const PartitionField& field, const Term& term) const {
    if (field.transform.kind == Unknown) {
      fail(ErrorKind::InvalidArgument, "The transform '{}' is not known",
           to_string(field.transform));
    }
    validate_source(schema_, field.source_id, field.transform, "partition");
    for (const PartitionField& other : fields_) {
      if (!is_void(other) && is_equivalent(other, field)) {
        fail(ErrorKind::InvalidArgument, "The table is already partitioned by {}", to_string(term));
      }
    }
    for (const PartitionField& other : added_) {
      if (other.source_id == field.source_id && is_period(other.transform) &&
          is_period(field.transform)) {
        fail(ErrorKind::InvalidArgument,
             "{} is redundant beside '{}': keep only the finer of the two", to_string(term),
             other.name);
      }
    }
  }

  // An earlier field whose id `field` takes over.
  const PartitionField* find_reusable(const PartitionField& field) const {
    if (is_void(field)) return nullptr;
    const PartitionField* found = nullptr;
    for (const PartitionField& known : table_.format_version == 1 ? voided_ : history_) {
      if (!is_equivalent(known, field)) continue;
      // Under a new name it is a new field, as in Java.
      if (field.name.empty() || field.name == known.name) found = &known;
    }
    return found;
  }

  bool is_other_column(const std::string& name, const PartitionField& field) const {
    const auto column = std::ranges::find(schema_.fields, name, &Field::name);
    return column != schema_.fields.end() && column->id != field.source_id;
  }

  bool is_free(const std::string& name, const PartitionField& field) const {
    return !is_other_column(name, field) &&
           std::ranges::none_of(fields_, [&](const PartitionField& other) {
             return other.name == name && other.field_id != field.field_id;
           });
  }

  std::string default_name(const PartitionField& field) const {
    const std::string name = schema_.name_of(field.source_id) + suffix_of(field.transform);
    const bool is_taken =
        !is_free(name, field) || std::ranges::contains(history_, name, &PartitionField::name);
    return is_taken && field.transform.parameter > 0
               ? format_text("{}_{}", name, field.transform.parameter)
               : name;
  }

  void claim_name(const PartitionField& field) {
    const bool is_column = std::ranges::contains(schema_.fields, field.name, &Field::name);
    if (is_other_column(field.name, field) ||
        (is_column && field.transform.kind != Identity && !is_void(field))) {
      throw Error(ErrorKind::InvalidArgument,
                  format_text("Partition field '{}' would have the name of a column", field.name),
                  {.hint = "Give the partition field another name."});
    }
    for (PartitionField& other : fields_) {
      if (other.name == field.name && is_void(other))
        other.name += format_text("_{}", other.field_id);
    }
  }

  std::vector<PartitionField>::iterator find_to_drop(const Term& term) {
    const Field* source = schema_.find(term.column);
    auto found = std::ranges::find_if(fields_, [&](const PartitionField& field) {
      return source != nullptr && field.source_id == source->id &&
             field.transform == term.transform;
    });
    if (found == fields_.end() && term.transform.kind == Identity) {
      found = std::ranges::find(fields_, join(term.column, "."), &PartitionField::name);
    }
    if (found != fields_.end() && !(is_void(*found) && table_.format_version == 1)) return found;
    std::vector<std::string> names;
    for (const PartitionField& field : fields_) {
      if (!is_void(field)) names.push_back(field.name);
    }
    throw Error(
        ErrorKind::InvalidArgument,
        format_text("The table is not partitioned by {}", to_string(term)),
        {.hint =
             names.empty() ? "" : format_text("Its partition fields are {}.", join(names, ", "))});
  }

  const TableMetadata& table_;
  const Schema& schema_;
  int32_t last_id_;
  std::vector<PartitionField> history_;  // Of every spec.
  std::vector<PartitionField> original_;
  std::vector<PartitionField> fields_;
  std::vector<PartitionField> added_;
  std::vector<PartitionField> voided_;  // By these changes, as they were before.
};

}  // namespace

TableUpdates evolve_spec(const TableMetadata& table, std::span<const SpecChange> changes) {
  if (changes.empty()) return {};
  SpecEditor editor(table);
  for (const SpecChange& change : changes) {
    std::visit(Overloaded{
                   [&](const AddPartitionField& add) { editor.add(add); },
                   [&](const DropPartitionField& drop) { editor.drop(drop); },
               },
               change);
  }
  return editor.finish();
}

}  // namespace bergy
