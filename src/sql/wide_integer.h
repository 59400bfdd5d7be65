#pragma once

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <memory>

// Arrow has no 128-bit integer, which is what DuckDB makes of a sum of integers. Such a column of a
// result is a decimal(38, 0) whose field is marked, so that it can still be shown as an integer.
namespace bergy::sql {

inline constexpr const char* kWideIntegerKey = "bergy.integer";

inline std::shared_ptr<arrow::Field> mark_wide_integer(const arrow::Field& field) {
  return field.WithMetadata(arrow::key_value_metadata({kWideIntegerKey}, {"true"}));
}

inline bool is_wide_integer(const arrow::Field& field) {
  return field.type()->id() == arrow::Type::DECIMAL128 && field.HasMetadata() &&
         field.metadata()->Contains(kWideIntegerKey);
}

}  // namespace bergy::sql
