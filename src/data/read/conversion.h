#pragma once

#include <memory>

#include <arrow/type_fwd.h>

namespace bergy {

using ArrayDataPtr = std::shared_ptr<arrow::ArrayData>;

// The same buffers under another type of the same layout.
ArrayDataPtr retype(const arrow::ArrayData& data, std::shared_ptr<arrow::DataType> type);

// A primitive column as a file stores it, in the table's type `to`: promoted, or brought from a
// legacy encoding. Copies nothing where the bytes are the same. Throws `Corrupt` if it cannot be
// that type.
ArrayDataPtr convert_stored(const ArrayDataPtr& stored, const std::shared_ptr<arrow::DataType>& to);

[[noreturn]] void refuse_stored_type(const arrow::DataType& stored, const arrow::DataType& wanted);

}  // namespace bergy
