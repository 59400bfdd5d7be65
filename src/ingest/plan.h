#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/table_definition.h"
#include "format/table_metadata.h"
#include "ingest/reading.h"
#include "ingest/source.h"

namespace bergy::ingest {

// Which columns a load fills, and how each file's become those.
struct Plan {
  // For a table that exists, only the columns that are filled, and the new ones.
  TableDefinition definition;
  std::vector<std::string> new_columns;
  bool adds_fields = false;  // At any depth.
  std::vector<std::string> key;
  // For each file, a struct of the definition's columns.
  std::vector<Reading> readings;
  std::vector<std::string> notes;
};

// `table` is null if there is none yet. There is a profile for each source. Throws
// `InvalidArgument` for files and options that do not fit the table, or each other.
Plan make_plan(const TableMetadata* table, std::span<const Source> sources,
               std::vector<Profile> profiles, const Rules& rules);

}  // namespace bergy::ingest
