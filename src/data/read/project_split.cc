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
  SplitProjector(FileProjectionPtr projection, Split stored)
      : projection_(std::move(projection)),
        stored_(std::move(stored)),
        position_(stored_.first_row) {}

  Batch operator()() {
    const int64_t rows_left = stored_.first_row + stored_.rows - position_;
    int64_t rows = std::min(rows_left, projection_->request().batch_rows);
    arrow::ArrayDataVector read;
    if (!projection_->leaves().empty()) {
      const Batch batch = stored_.next();
      rows = batch ? batch->num_rows() : 0;
      if (batch) read = batch->column_data();
      if (batch ? rows > rows_left : rows_left > 0) {
        fail(ErrorKind::Corrupt,
             "the {} rows from position {} on are not the number that the file holds there",
             stored_.rows, stored_.first_row);
      }
    }
    if (rows <= 0 && read.empty()) return nullptr;
    arrow::ArrayDataVector columns = make_all(projection_->sources(), read, rows);
    position_ += rows;
    return arrow::RecordBatch::Make(projection_->wanted().arrow, rows, std::move(columns));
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
  Split stored_;
  int64_t position_;
  std::unordered_map<const FieldSource*, ArrayDataPtr> constants_;  // Shared by the batches.
};

}  // namespace

Split project_split(FileProjectionPtr projection, Split stored) {
  Split split{stored.first_row, stored.rows, stored.working_bytes};
  split.next = SplitProjector(std::move(projection), std::move(stored));
  return split;
}

}  // namespace bergy
