#pragma once

#include <span>
#include <string_view>

#include "format/json_writer.h"
#include "format/scan_task.h"
#include "format/table_metadata.h"

namespace bergy::server {

// Writes the members "file-scan-tasks" and "delete-files". `residual` is JSON.
void write_tasks(JsonWriter& out, const TableMetadata& table, std::span<const ScanTask> tasks,
                 std::string_view residual);

}  // namespace bergy::server
