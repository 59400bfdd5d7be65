#pragma once

#include <memory>

#include <arrow/type_fwd.h>

#include "expr/filter.h"

namespace bergy {

// Which rows pass, as `matches` would say of each: never null. `batch` has the types of
// `to_arrow(schema)`, and `schema` has every field that `filter` names.
std::shared_ptr<arrow::BooleanArray> evaluate(const Filter& filter, const Schema& schema,
                                              const arrow::RecordBatch& batch);

// The rows where `mask`, which has no nulls, is true. Copies nothing if they are most of the
// batch and lie together.
std::shared_ptr<arrow::RecordBatch> select_rows(const std::shared_ptr<arrow::RecordBatch>& batch,
                                                const std::shared_ptr<arrow::BooleanArray>& mask);

}  // namespace bergy
