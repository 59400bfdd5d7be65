#pragma once

#include <string>

#include "format/table_definition.h"

namespace bergy::test {

// id long required, kind string, ts timestamp.
TableDefinition sample_definition(const Properties& properties = {});
TableMetadata sample_metadata(const TableDefinition& definition = sample_definition());

// The updates that put snapshot `id`, made at `id` seconds and holding 10 rows, on `branch`. Its
// manifest list does not exist.
TableUpdates append_updates(const TableMetadata& table, int64_t id,
                            const std::string& branch = "main");

}  // namespace bergy::test
