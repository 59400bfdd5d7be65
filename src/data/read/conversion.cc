#include "data/read/conversion.h"

#include <arrow/api.h>
#include <arrow/compute/cast.h>
#include <arrow/util/bitmap_ops.h>

#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "format/calendar.h"

namespace bergy {
namespace {

using Id = arrow::Type;

int64_t nanos_per_step(const arrow::DataType& type) {
  if (type.id() == Id::DATE32) return kNanosPerDay;
  switch (type.id() == Id::TIMESTAMP ? static_cast<const arrow::TimestampType&>(type).unit()
                                     : static_cast<const arrow::TimeType&>(type).unit()) {
    case arrow::TimeUnit::SECOND: return kNanosPerSecond;
    case arrow::TimeUnit::MILLI: return 1'000'000;
    case arrow::TimeUnit::MICRO: return 1'000;
    case arrow::TimeUnit::NANO: return 1;
  }
  std::unreachable();
}

// Rounds down, where Arrow's cast would round an instant before 1970 up.
ArrayDataPtr change_unit(const ArrayDataPtr& stored, const std::shared_ptr<arrow::DataType>& to) {
  const int64_t from_nanos = nanos_per_step(*stored->type);
  const int64_t to_nanos = nanos_per_step(*to);
  if (from_nanos == to_nanos) return stored;

  const bool narrow = stored->type->byte_width() == 4;
  const int64_t factor = std::max(from_nanos, to_nanos) / std::min(from_nanos, to_nanos);
  std::vector<int64_t> values(stored->length);
  for (int64_t i = 0; i < stored->length; ++i) {
    const int64_t value =
        narrow ? stored->GetValues<int32_t>(1)[i] : stored->GetValues<int64_t>(1)[i];
    if (from_nanos < to_nanos) {
      values[i] = floor_divide(value, factor);
    } else if (__builtin_mul_overflow(value, factor, &values[i]) && stored->IsValid(i)) {
      fail(ErrorKind::Corrupt, "the {} value {} is out of the range of {}",
           stored->type->ToString(), value, to->ToString());
    }
  }
  std::shared_ptr<arrow::Buffer> validity;
  if (stored->MayHaveNulls()) {
    validity = value_or_throw(arrow::internal::CopyBitmap(
        arrow::default_memory_pool(), stored->buffers[0]->data(), stored->offset, stored->length));
  }
  return arrow::ArrayData::Make(to, stored->length,
                                {validity, arrow::Buffer::FromVector(std::move(values))});
}

bool has_same_bytes(const arrow::DataType& from, const arrow::DataType& to) {
  if (from.id() == Id::DECIMAL128 && to.id() == Id::DECIMAL128) {
    const auto& narrow = static_cast<const arrow::DecimalType&>(from);
    const auto& wide = static_cast<const arrow::DecimalType&>(to);
    return narrow.scale() == wide.scale() && narrow.precision() <= wide.precision();
  }
  // Some writers leave dates and times without an annotation.
  if (from.id() == Id::INT32 && to.id() == Id::DATE32) return true;
  if (from.id() == Id::INT64 && (to.id() == Id::TIME64 || to.id() == Id::TIMESTAMP)) return true;
  return from.Equals(to);
}

// Arrow's checked cast then refuses any value that does not fit.
bool may_cast(Id::type from, Id::type to) {
  const auto holds_bytes = [](Id::type id) {
    return arrow::is_binary_like(id) || id == Id::FIXED_SIZE_BINARY;
  };
  return (arrow::is_integer(from) && arrow::is_integer(to)) ||
         (arrow::is_floating(from) && arrow::is_floating(to) && from < to) ||
         ((from == Id::UINT64 || arrow::is_decimal(from)) && to == Id::DECIMAL128) ||
         (holds_bytes(from) && holds_bytes(to));
}

ArrayDataPtr convert_storage(const ArrayDataPtr& stored,
                             const std::shared_ptr<arrow::DataType>& to) {
  const Id::type from = stored->type->id();
  if (has_same_bytes(*stored->type, *to)) return stored;
  if (from == Id::NA) return value_or_throw(arrow::MakeArrayOfNull(to, stored->length))->data();
  if ((to->id() == Id::TIMESTAMP && (from == Id::TIMESTAMP || from == Id::DATE32)) ||
      (to->id() == Id::TIME64 && arrow::is_time(from))) {
    return change_unit(stored, to);
  }
  if (!may_cast(from, to->id())) refuse_stored_type(*stored->type, *to);
  return value_or_throw(arrow::compute::Cast(stored, to), ErrorKind::Corrupt).array();
}

}  // namespace

ArrayDataPtr retype(const arrow::ArrayData& data, std::shared_ptr<arrow::DataType> type) {
  ArrayDataPtr copy = data.Copy();
  copy->type = std::move(type);
  return copy;
}

ArrayDataPtr convert_stored(const ArrayDataPtr& stored,
                            const std::shared_ptr<arrow::DataType>& to) {
  return retype(*convert_storage(stored, storage_of(to)), to);
}

void refuse_stored_type(const arrow::DataType& stored, const arrow::DataType& wanted) {
  fail(ErrorKind::Corrupt, "a column is stored as {}, which cannot be read as {}",
       stored.ToString(), wanted.ToString());
}

}  // namespace bergy
