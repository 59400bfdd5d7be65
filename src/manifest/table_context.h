#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/runtime.h"
#include "format/table_metadata.h"
#include "io/file_io.h"

namespace bergy {

// One version of a table, with the means to reach its files. Cheap to copy.
struct TableContext {
  TableMetadataPtr metadata;
  std::shared_ptr<FileIO> io;
  Runtime runtime;
};

// Where a new manifest, manifest list or statistics file goes: under `write.metadata.path`, else in
// the table's metadata folder.
std::string metadata_file_location(const TableMetadata& table, std::string_view file_name);

}  // namespace bergy
