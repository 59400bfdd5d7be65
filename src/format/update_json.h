#pragma once

#include "format/json_reader.h"
#include "format/table_requirement.h"
#include "format/view_update.h"

// Reads the parts of a commit as the REST protocol spells them. Throws as `Json` does.
namespace bergy {

TableRequirement read_table_requirement(const Json& json);
TableUpdate read_table_update(const Json& json);
ViewUpdate read_view_update(const Json& json);

EncryptionKey read_encryption_key(const Json& json);
ViewVersion read_view_version(const Json& json);

}  // namespace bergy
