#pragma once

#include <vector>

#include "commit/change_totals.h"
#include "commit/manifest_factory.h"
#include "commit/snapshot_change.h"

namespace bergy {

// `manifests` with the change's removed files marked as deleted, and with them the delete files
// that no longer apply to anything. Only manifests that hold such a file are rewritten. Throws
// `Conflict` unless every removed file and every target is there.
std::vector<ManifestFile> remove_files(const ManifestFactory& factory,
                                       std::vector<ManifestFile> manifests,
                                       const SnapshotChange& change, ChangeTotals& totals);

}  // namespace bergy
