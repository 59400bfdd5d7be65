#pragma once

#include <string>

#include "format/table_definition.h"

namespace bergy {

// As the other `updates_to_create`, with a spec and an order that know their sources by the ids in
// `definition.schema`. They follow their columns to the fresh ids.
TableUpdates updates_to_create(const TableDefinition& definition, const std::string& uuid,
                               PartitionSpec spec, SortOrder order);

}  // namespace bergy
