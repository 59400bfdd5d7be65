#pragma once

#include <string>
#include <vector>

#include "format/table_update.h"

namespace bergy {

struct TableDefinition {
  // The table numbers the fields afresh.
  Schema schema;
  std::vector<std::string> partition_by;  // See `parse_term`.
  std::vector<std::string> order_by;      // See `parse_sort_term`.
  // `format-version` chooses the version, and is not stored.
  Properties properties;
  // By default a folder of its own in the warehouse.
  std::string location;
};

// The updates that make the table from nothing. `definition.location` must be set.
TableUpdates updates_to_create(const TableDefinition& definition, const std::string& uuid);

// The updates that give `table` a new definition and leave its main branch empty. History stays,
// and columns keep their ids by name.
TableUpdates updates_to_replace(const TableMetadata& table, const TableDefinition& definition);

// The updates that set and remove properties. `format-version` upgrades the table. A value that
// Bergy would fail on later, such as a size that is no number, is refused now.
TableUpdates updates_to_properties(const TableMetadata& table, const Properties& set,
                                   const std::vector<std::string>& remove);

}  // namespace bergy
