#pragma once

#include "format/json_parts.h"
#include "format/view_metadata.h"

// Table and view metadata as members of a larger document, such as a catalog's message.
namespace bergy {

TableMetadata read_table(JsonStream& stream);

ViewMetadata read_view(const Json& json);
void write_view_version(JsonWriter& out, const ViewVersion& version);

}  // namespace bergy
