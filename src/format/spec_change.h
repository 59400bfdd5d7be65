#pragma once

#include <span>
#include <string>
#include <variant>

#include "format/table_update.h"

namespace bergy {

struct AddPartitionField {
  Term term;
  std::string name;  // By default the column's, with a suffix for the transform: "ts_day".
};

struct DropPartitionField {
  // A bare column also stands for the partition field of that name.
  Term term;
};

using SpecChange = std::variant<AddPartitionField, DropPartitionField>;

// The updates that make `changes`, in turn, to the default spec. None when nothing changes.
TableUpdates evolve_spec(const TableMetadata& table, std::span<const SpecChange> changes);

}  // namespace bergy
