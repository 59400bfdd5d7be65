// The part of `file_projection.h` that builds batches.

#include <arrow/api.h>

#include "data/arrow_types.h"
#include "data/read/conversion.h"
#include "data/read/file_projection.h"
#include "data/read/shredded_variant.h"

namespace bergy {
namespace {

using Kind = FieldSource::Kind;

ArrayDataPtr to_longs(std::vector<int64_t> values) {
  const int64_t length = std::ssize(values);
  return arrow::ArrayData::Make(arrow::int64(), length,
                                {nullptr, arrow::Buffer::FromVector(std::move(values))}, 0);
}

class SplitProjector {
 public:
  SplitProjector(FileProjectionPtr projection, const Split& split, NextStored read)
      : projection_(std::move(projection)),
        read_(std::move(read)),
        position_(split.first_row),
        rows_left_(split.rows) {}

  Batch operator()() {
    std::optional<StoredBatch> read;
    if (!projection_->leaves().empty()) {
      read = read_();
    } else if (rows_left_ > 0) {
      read = {std::min(rows_left_, projection_->request().batch_rows)};
    }
    if (read ? read->rows > rows_left_ : rows_left_ > 0) {
      fail(ErrorKind::Corrupt, "the rows from position {} on are not as many as the footer says",
           position_);
    }
    if (!read) return nullptr;
    arrow::ArrayDataVector columns = make_all(projection_->sources(), read->columns, read->rows);
    position_ += read->rows;
    rows_left_ -= read->rows;
    return arrow::RecordBatch::Make(projection_->wanted().arrow, read->rows, std::move(columns));
  }

 private:
  arrow::ArrayDataVector make_all(const std::vector<FieldSource>& sources,
                                  const arrow::ArrayDataVector& read, int64_t length) {
    arrow::ArrayDataVector made;
    made.reserve(sources.size());
    for (const FieldSource& source : sources) {
      try {
        made.push_back(make(
            source, source.stored != nullptr ? read.at(source.stored->index) : nullptr, length));
      } catch (const Error& error) {
        throw error.within({.field = source.field->name});
      }
    }
    return made;
  }

  ArrayDataPtr make(const FieldSource& source, const ArrayDataPtr& read, int64_t length) {
    switch (source.kind) {
      case Kind::Stored: return make_stored(source, read);
      case Kind::Constant: return make_constant(source, length);
      case Kind::Assembled:
        return arrow::ArrayData::Make(source.type, length, {nullptr},
                                      make_all(source.children, {}, length), 0);
      case Kind::Position: return count_from(position_, 1, length, nullptr);
      case Kind::RowId:
        return count_from(std::get<int64_t>(source.constant) + position_, 1, length, read);
      case Kind::SequenceNumber:
        return count_from(std::get<int64_t>(source.constant), 0, length, read);
    }
    std::unreachable();
  }

  ArrayDataPtr make_stored(const FieldSource& source, const ArrayDataPtr& read) {
    const Type& type = source.field->type;
    if (type.kind == TypeKind::Variant) return assemble_variants(read, source.type);
    if (!type.is_nested()) return convert_stored(read, source.type);

    const auto with_children = [&](const arrow::ArrayData& data,
                                   std::shared_ptr<arrow::DataType> to, int64_t length) {
      ArrayDataPtr made = retype(data, std::move(to));
      made->child_data = make_all(source.children, data.child_data, length);
      return made;
    };
    if (type.kind == TypeKind::Struct)
      return with_children(*read, source.type, read->offset + read->length);
    const arrow::ArrayData& items = *read->child_data.at(0);
    if (type.kind == TypeKind::List) return with_children(*read, source.type, items.length);
    ArrayDataPtr map = retype(*read, source.type);
    map->child_data = {
        with_children(items, source.type->field(0)->type(), items.offset + items.length)};
    // Arrow would abort on it.
    if (map->child_data[0]->GetNullCount() > 0 ||
        map->child_data[0]->child_data[0]->GetNullCount() > 0) {
      fail(ErrorKind::Corrupt, "a map has a null key");
    }
    return map;
  }

  ArrayDataPtr make_constant(const FieldSource& source, int64_t length) {
    ArrayDataPtr& made = constants_[&source];
    if (!made || made->length < length)
      made = make_constant_array(source.field->type, source.constant, length)->data();
    return made->length == length ? made : made->Slice(0, length);
  }

  // A value in `read`, which may be absent, takes the place of the counted one.
  static ArrayDataPtr count_from(int64_t first, int64_t step, int64_t length,
                                 const ArrayDataPtr& read) {
    const ArrayDataPtr stored = read ? convert_stored(read, arrow::int64()) : nullptr;
    if (stored && stored->GetNullCount() == 0) return stored;
    std::vector<int64_t> values(length);
    for (int64_t i = 0; i < length; ++i) {
      values[i] =
          stored && stored->IsValid(i) ? stored->GetValues<int64_t>(1)[i] : first + i * step;
    }
    return to_longs(std::move(values));
  }

  FileProjectionPtr projection_;
  NextStored read_;
  int64_t position_;
  int64_t rows_left_;
  std::unordered_map<const FieldSource*, ArrayDataPtr> constants_;  // Shared by the batches.
};

}  // namespace

Split project_split(FileProjectionPtr projection, Split split, NextStored read) {
  split.next = SplitProjector(std::move(projection), split, std::move(read));
  return split;
}

}  // namespace bergy
