#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <string>

// One value of any Arrow type as text.
namespace bergy::cli {

enum class CellKind : uint8_t {
  Null,  // Nothing was appended.
  Json,  // An integer, a finite float, a boolean, or a nested value.
  Text,  // Anything else, not yet quoted.
};

// Dates and times are in ISO 8601, instants in UTC, and binary in hex.
CellKind append_cell(std::string& out, const arrow::Array& array, int64_t row);

// The same as a JSON value. A map is an object whose keys are the keys' text.
void append_json(std::string& out, const arrow::Field& field, const arrow::Array& array,
                 int64_t row);

}  // namespace bergy::cli
