#pragma once

#include <string>
#include <vector>

#include "format/manifest_file.h"
#include "manifest/table_context.h"

namespace bergy {

// The snapshot's manifests, also where version 1 lists them in the snapshot itself.
std::vector<ManifestFile> read_manifest_list(const TableContext& table, const Snapshot& snapshot);

// Writes `snapshot.manifest_list` in the table's format version. Manifests without a sequence
// number take the snapshot's. From version 3, data manifests without a first row id are numbered
// from `snapshot.first_row_id`. Returns how many row ids that used.
int64_t write_manifest_list(const TableContext& table, const Snapshot& snapshot,
                            std::vector<ManifestFile> manifests);

}  // namespace bergy
