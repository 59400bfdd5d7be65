#pragma once

#include <vector>

#include "commit/manifest_factory.h"

namespace bergy {

// Merges small manifests, so that planning stays cheap on a table that gets many small commits.
//
// Manifests fall into tiers by their number of files. A tier is merged once it has
// `commit.manifest.min-count-to-merge` of them, and only by a commit that added to it. One merge
// reads no more than that many manifests and no more than one target size, so what a commit costs
// does not grow with the table, and each entry is rewritten once for each tier.
std::vector<ManifestFile> merge_manifests(const ManifestFactory& factory,
                                          std::vector<ManifestFile> manifests);

}  // namespace bergy
