#pragma once

#include <string>
#include <string_view>

#include "format/stored_text.h"
#include "format/table_metadata.h"

namespace bergy {

// Parsers throw `Corrupt`, naming the member at fault, or `Unsupported` for a later version.

// Takes gzip too.
TableMetadata parse_table_metadata(std::string_view bytes);
TableMetadata parse_table_metadata(const StoredText& text);
std::string to_json(const TableMetadata& metadata);

Schema parse_schema(std::string_view json);
std::string to_json(const Schema& schema);

// The bare array of fields, as a manifest's header holds it.
std::vector<PartitionField> parse_partition_fields(std::string_view json);
std::string to_json(const std::vector<PartitionField>& fields);

}  // namespace bergy
