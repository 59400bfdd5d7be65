#pragma once

#include <string>
#include <vector>

#include "data/write/batches.h"
#include "format/type.h"

// In a file that has types, struct fields are matched by name as columns are, at any depth.
namespace bergy::ingest {

// The dotted names, below `path`, of the fields that `given` has and `type` lacks.
std::vector<std::string> extra_struct_fields(const arrow::DataType& given, const Type& type,
                                             const std::string& path);

// `given` without those, and with the others named as `type` names them. No value is copied.
ArrayPtr match_struct_fields(const ArrayPtr& given, const Type& type);

}  // namespace bergy::ingest
