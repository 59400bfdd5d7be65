#pragma once

#include <vector>

#include "format/json_reader.h"
#include "format/json_writer.h"
#include "format/scan_task.h"

// Files and tasks on their way between processes, as JSON that can be read without a schema.
namespace bergy {

void write_portable_file(JsonWriter& out, const DataFile& file);
DataFile read_portable_file(const Json& json);

// As members of an object.
void write_portable_tasks(JsonWriter& out, const std::vector<ScanTask>& tasks);
std::vector<ScanTask> read_portable_tasks(const Json& holder);

}  // namespace bergy
