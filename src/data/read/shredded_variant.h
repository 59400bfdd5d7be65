#pragma once

#include "data/read/conversion.h"

namespace bergy {

// A stored struct of `metadata`, `value` and perhaps `typed_value` as whole variants of type `to`.
// Copies nothing unless it is shredded.
ArrayDataPtr assemble_variants(const ArrayDataPtr& stored,
                               const std::shared_ptr<arrow::DataType>& to);

}  // namespace bergy
