#pragma once

#include <optional>
#include <string>

#include "format/manifest_file.h"

namespace bergy {

// What `file` lacks that its content requires, as words to follow its name; nothing if it is whole.
std::optional<std::string> defect_of(const DataFile& file);

// The counts of files and rows that a manifest list keeps for each status.
void clear_counts(ManifestFile& manifest);
void count_entry(ManifestFile& manifest, const ManifestEntry& entry);

}  // namespace bergy
