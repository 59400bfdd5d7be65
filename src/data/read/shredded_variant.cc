#include "data/read/shredded_variant.h"

#include <arrow/api.h>

#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "format/variant.h"

namespace bergy {
namespace {

using ArrayPtr = std::shared_ptr<arrow::Array>;

[[noreturn]] void refuse(std::string_view problem) {
  fail(ErrorKind::Corrupt, "a stored variant {}", problem);
}

// Null when the group has no such field.
std::shared_ptr<arrow::BinaryArray> binary_field(const arrow::StructArray& group,
                                                 const char* name) {
  const ArrayPtr field = group.GetFieldByName(name);
  if (!field) return nullptr;
  return std::make_shared<arrow::BinaryArray>(convert_stored(field->data(), arrow::binary()));
}

// The field names of the row at hand. Neighbouring rows often have the same.
class Names {
 public:
  void set(std::string_view metadata) {
    if (metadata != metadata_) decoded_ = false;
    metadata_ = metadata;
  }

  std::string_view name_of(uint32_t number) {
    decode();
    if (number >= names_.size()) refuse("has a field without a name");
    return names_[number];
  }

  uint32_t number_of(std::string_view name) {
    decode();
    const auto found = numbers_.find(name);
    if (found == numbers_.end()) refuse(format_text("lacks the name '{}' in its metadata", name));
    return found->second;
  }

 private:
  void decode() {
    if (std::exchange(decoded_, true)) return;
    names_ = decode_variant_names(metadata_);
    numbers_.clear();
    for (uint32_t i = 0; i < names_.size(); ++i) numbers_.emplace(names_[i], i);
  }

  std::string_view metadata_;
  bool decoded_ = false;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

// A group of `value` and `typed_value`, either of which may be left out.
class Shredded {
 public:
  Shredded(std::string name, const arrow::Array& array) : name_(std::move(name)) {
    if (array.type_id() != arrow::Type::STRUCT) refuse("has a shredded part that is not a group");
    const auto& group = static_cast<const arrow::StructArray&>(array);
    group_ = array.data();
    value_ = binary_field(group, "value");
    typed_ = group.GetFieldByName("typed_value");
    if (!typed_) return;
    if (typed_->type_id() == arrow::Type::STRUCT) {
      const auto& object = static_cast<const arrow::StructArray&>(*typed_);
      for (int i = 0; i < object.num_fields(); ++i)
        parts_.emplace_back(object.type()->field(i)->name(), *object.field(i));
      std::ranges::sort(parts_, {}, &Shredded::name_);
    } else if (typed_->type_id() == arrow::Type::LIST) {
      parts_.emplace_back("", *static_cast<const arrow::ListArray&>(*typed_).values());
    } else {
      settle_primitive();
    }
  }

  // Nothing where the value is missing.
  std::optional<std::string> at(int64_t row, Names& names) const {
    if (group_->IsNull(row)) return std::nullopt;
    std::optional<std::string_view> value;
    if (value_ && value_->IsValid(row)) value = value_->GetView(row);
    if (!typed_ || typed_->IsNull(row)) return std::optional<std::string>(value);
    if (typed_->type_id() == arrow::Type::STRUCT) return object_at(row, value, names);
    if (value) refuse("has both a value and a typed value");
    if (typed_->type_id() == arrow::Type::LIST) return array_at(row, names);
    return encode_variant_primitive(primitive_, view_at(primitive_, *typed_, row), integer_bytes_);
  }

  std::string required_at(int64_t row, Names& names) const {
    std::optional<std::string> value = at(row, names);
    return value ? std::move(*value) : encode_variant_primitive({}, {});
  }

 private:
  void settle_primitive() {
    const auto& type = typed_->type();
    if (arrow::is_unsigned_integer(*type)) refuse("has an unsigned typed value");
    if (arrow::is_integer(*type)) integer_bytes_ = type->byte_width();
    primitive_ = from_arrow(arrow::Schema({arrow::field("typed_value", type)}), 3).fields[0].type;
    if (primitive_.kind == TypeKind::Fixed) primitive_ = {TypeKind::Uuid};
    typed_ = arrow::MakeArray(convert_stored(typed_->data(), to_arrow(primitive_)));
  }

  std::string array_at(int64_t row, Names& names) const {
    const auto& list = static_cast<const arrow::ListArray&>(*typed_);
    std::vector<std::string> elements;
    for (int64_t i = list.value_offset(row); i < list.value_offset(row + 1); ++i) {
      elements.push_back(parts_[0].required_at(i, names));
    }
    return encode_variant_array(elements);
  }

  // `rest` holds the fields that were not shredded. Should it repeat a shredded one, that one wins.
  std::string object_at(int64_t row, std::optional<std::string_view> rest, Names& names) const {
    std::vector<VariantField> fields;
    if (rest) {
      if (!is_variant_object(*rest)) refuse("has shredded fields beside a value that is no object");
      fields = decode_variant_object(*rest);
      std::erase_if(fields, [&](const VariantField& field) {
        return std::ranges::binary_search(parts_, names.name_of(field.name), std::less<>(),
                                          &Shredded::name_);
      });
    }
    std::vector<std::optional<std::string>> values(parts_.size());
    for (size_t i = 0; i < parts_.size(); ++i) {
      values[i] = parts_[i].at(row, names);
      if (values[i]) fields.push_back({names.number_of(parts_[i].name_), *values[i]});
    }
    if (rest)
      std::ranges::sort(fields, {},
                        [&](const VariantField& field) { return names.name_of(field.name); });
    return encode_variant_object(fields);
  }

  std::string name_;
  ArrayDataPtr group_;
  std::shared_ptr<arrow::BinaryArray> value_;
  ArrayPtr typed_;
  std::vector<Shredded> parts_;  // An object's fields in order of name, or an array's element.
  Type primitive_;
  int integer_bytes_ = 8;
};

ArrayPtr unshred(const arrow::StructArray& group, const arrow::BinaryArray& metadata) {
  const Shredded root("", group);
  Names names;
  arrow::BinaryBuilder values;
  for (int64_t row = 0; row < group.length(); ++row) {
    names.set(metadata.GetView(row));
    // Empty metadata marks a row where a struct further up is null.
    const bool is_null = group.IsNull(row) || metadata.GetView(row).empty();
    throw_if_failed(values.Append(is_null ? "" : root.required_at(row, names)));
  }
  return value_or_throw(values.Finish());
}

}  // namespace

ArrayDataPtr assemble_variants(const ArrayDataPtr& stored,
                               const std::shared_ptr<arrow::DataType>& to) {
  // From the start of the buffers, so that new children line up with the validity bitmap.
  ArrayDataPtr whole = stored->Copy();
  whole->length += std::exchange(whole->offset, 0);
  whole->null_count = arrow::kUnknownNullCount;
  const arrow::StructArray group(whole);

  const auto metadata = binary_field(group, "metadata");
  if (!metadata) refuse("has no metadata");
  ArrayPtr values = binary_field(group, "value");
  if (!values || group.GetFieldByName("typed_value") ||
      values->null_count() > metadata->null_count()) {
    values = unshred(group, *metadata);
  }
  ArrayDataPtr variants = retype(*stored, to);
  variants->child_data = {metadata->data(), values->data()};
  return variants;
}

}  // namespace bergy
