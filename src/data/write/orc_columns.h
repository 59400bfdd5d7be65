#pragma once

#include <memory>

#include <orc/Type.hh>

#include "data/write/batches.h"
#include "format/schema.h"

namespace bergy {

// With the specification's attributes. Fields of type unknown are left out; a list or a map of them
// is refused.
std::unique_ptr<orc::Type> to_orc(const Schema& schema);

// Fills `out`, a vector of `to_orc(schema)`, which then borrows from the arrays that are returned.
arrow::ArrayVector fill_orc_vector(const Schema& schema, const arrow::RecordBatch& batch,
                                   orc::ColumnVectorBatch& out);

}  // namespace bergy
