#pragma once

#include <memory>

#include "data/arrow_status.h"
#include "sql/engine_type.h"

namespace bergy::sql {

// The field to give a result column that DuckDB exports as `exported`: UUIDs and variants get the
// types that a scan gives them, and wide integers their mark.
std::shared_ptr<arrow::Field> result_field(const EngineType& type, const arrow::Field& exported);

// The same values under `schema`, which may differ from the batch's in what DuckDB's export cannot
// say: names, ids, zones, extension types, fixed lengths and the null type.
Batch retype(const arrow::RecordBatch& batch, const std::shared_ptr<arrow::Schema>& schema);

// Throws if a date or timestamp at any depth is DuckDB's infinity, which Iceberg lacks.
void refuse_infinite_times(const arrow::RecordBatch& batch);

}  // namespace bergy::sql
