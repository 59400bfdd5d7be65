#pragma once

#include <memory>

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

}  // namespace bergy
