#pragma once

#include <span>
#include <string>
#include <vector>

#include "format/manifest_file.h"
#include "manifest/table_context.h"

// What the specification asks beyond what it takes to read a file. Each function gives a sentence
// for each breach.
namespace bergy {

std::vector<std::string> breaches_of_metadata(const TableMetadata& table);

// `entries` are all of the manifest's, the deleted ones too.
std::vector<std::string> breaches_of_manifest(const TableMetadata& table,
                                              const ManifestFile& manifest,
                                              std::span<const ManifestEntry> entries);

// Reads the whole file, and compares it with its entry. Throws if it cannot be read.
std::vector<std::string> breaches_of_content(const TableContext& table, const DataFile& file);

}  // namespace bergy
