#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "format/manifest_file.h"
#include "manifest/table_context.h"

namespace bergy {

// What to do about a manifest or a list that is not there.
enum class IfMissing : uint8_t { Fail, Skip };

// Each manifest of `snapshots` once, in order of first use.
std::vector<ManifestFile> distinct_manifests(const TableContext& table,
                                             std::span<const SnapshotPtr> snapshots,
                                             IfMissing if_missing = IfMissing::Fail);

// The paths of the data and delete files that are live in any of `manifests`.
std::unordered_set<std::string> live_files(const TableContext& table,
                                           std::span<const ManifestFile> manifests,
                                           IfMissing if_missing = IfMissing::Fail);

// Every file of a table, for a purge: data and deletes first and `metadata_location` last, so that
// one which is cut short can be finished. Data files are left out if `gc.enabled` is false.
std::vector<std::string> files_to_purge(const TableContext& table,
                                        const std::string& metadata_location);

}  // namespace bergy
