#pragma once

#include <span>

#include "format/manifest_file.h"
#include "io/prefetch.h"
#include "manifest/table_context.h"

namespace bergy {

// For a loop that reads each of `manifests`, which must outlive the result.
inline Lookahead manifest_lookahead(const TableContext& table,
                                    std::span<const ManifestFile> manifests) {
  return {manifests.size(), [io = table.io, manifests](size_t i) {
            io->prefetch(manifests[i].path, manifests[i].length);
          }};
}

}  // namespace bergy
