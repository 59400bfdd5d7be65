#pragma once

#include "format/metadata_columns.h"
#include "format/schema.h"

namespace bergy {

// The columns of a position delete file.
inline Schema position_delete_schema() {
  return {.fields = {{.id = reserved::kDeleteFilePath,
                      .name = "file_path",
                      .type = {TypeKind::String},
                      .required = true},
                     {.id = reserved::kDeletePosition,
                      .name = "pos",
                      .type = {TypeKind::Long},
                      .required = true}}};
}

}  // namespace bergy
