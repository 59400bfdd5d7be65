#include "data/write/parquet_levels.h"

namespace bergy {
namespace {

// Walks from a top-level column down to a leaf. On the way, `values` is null wherever an ancestor
// is.
class Shredder {
 public:
  explicit Shredder(ArrayPtr column) : column_{.length = column->length(), .values = column} {}

  void enter_optional() {
    column_.definitions.resize(column_.length);
    const arrow::Array& values = *column_.values;
    const uint8_t* validity = values.null_count() > 0 ? values.null_bitmap_data() : nullptr;
    ++definition_;
    if (!validity && slot_definition_ == 0) {
      std::ranges::fill(column_.definitions, definition_);
      return;
    }
    int64_t slot = values.offset();
    for (int16_t& definition : column_.definitions) {
      if (definition < slot_definition_) continue;
      if (!validity || arrow::bit_util::GetBit(validity, slot)) definition = definition_;
      ++slot;
    }
  }

  void enter_elements() {
    const auto& lists = static_cast<const arrow::ListArray&>(*column_.values);
    column_.definitions.resize(column_.length);
    column_.repetitions.resize(column_.length);
    ++definition_;
    ++repetition_;
    ShreddedColumn inner{.values = flatten(lists)};
    inner.definitions.reserve(column_.length + inner.values->length());
    inner.repetitions.reserve(column_.length + inner.values->length());
    for (int64_t i = 0, slot = 0; i < column_.length; ++i) {
      int64_t size = 0;
      if (column_.definitions[i] >= slot_definition_) {
        size = lists.IsValid(slot) ? lists.value_length(slot) : 0;
        ++slot;
      }
      inner.definitions.push_back(size == 0 ? column_.definitions[i] : definition_);
      inner.repetitions.push_back(column_.repetitions[i]);
      for (; size > 1; --size) {
        inner.definitions.push_back(definition_);
        inner.repetitions.push_back(repetition_);
      }
    }
    inner.length = std::ssize(inner.definitions);
    slot_definition_ = definition_;
    column_ = std::move(inner);
  }

  void enter_field(int index) {
    const ArrayPtr parent = storage_of(column_.values);
    column_.values = child_of(static_cast<const arrow::StructArray&>(*parent), index);
  }

  ShreddedColumn finish(bool is_optional) && {
    column_.is_optional = is_optional;
    column_.values = storage_of(column_.values);
    if (!is_optional && column_.values->null_count() > 0) {
      // These nulls are the ancestors', which the levels tell.
      const auto data = column_.values->data()->Copy();
      data->buffers[0] = nullptr;
      data->null_count = 0;
      column_.values = arrow::MakeArray(data);
    }
    return std::move(column_);
  }

 private:
  ShreddedColumn column_;
  int16_t definition_ = 0;
  int16_t repetition_ = 0;
  int16_t slot_definition_ = 0;  // Entries below it are null or empty lists, which have no slot.
};

}  // namespace

ShreddedColumn shred(const arrow::RecordBatch& batch, const ParquetLeaf& leaf) {
  Shredder shredder(batch.column(leaf.path.front().index));
  const Field* parent = nullptr;
  for (const auto& [field, index] : leaf.path) {
    if (parent && parent->type.kind != TypeKind::Struct) shredder.enter_elements();
    if (parent && parent->type.kind != TypeKind::List) shredder.enter_field(index);
    if (!field->required) shredder.enter_optional();
    parent = field;
  }
  const bool is_variant = leaf.field().type.kind == TypeKind::Variant;
  if (is_variant) shredder.enter_field(leaf.variant_part);
  return std::move(shredder).finish(!is_variant && !leaf.field().required);
}

}  // namespace bergy
