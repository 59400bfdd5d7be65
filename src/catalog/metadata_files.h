#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/table_metadata.h"
#include "format/view_metadata.h"
#include "io/file_io.h"

// How metadata files are named, read and written.
namespace bergy {

// 7 for ".../00007-UUID.metadata.json" and for ".../v7.metadata.json".
std::optional<int64_t> metadata_version(std::string_view location);

// Whether the file's name holds a UUID, so that no other content will ever have it.
bool has_unique_name(std::string_view location);

// ".metadata.json", or ".gz.metadata.json" when the table or view asks for gzip.
std::string_view metadata_suffix(const Properties& properties);

// Where a table or view at `location` keeps its metadata.
std::string metadata_folder(const std::string& location, const Properties& properties);

TableMetadataPtr read_table_metadata(FileIO& io, const std::string& location);
ViewMetadataPtr read_view_metadata(FileIO& io, const std::string& location);

// The highest "vN" metadata file in `folder`, by way of `version-hint.text` if there is one.
std::optional<std::string> find_numbered_metadata(FileIO& io, const std::string& folder);
// The same without trusting the hint, at the cost of a listing.
std::optional<std::string> list_numbered_metadata(FileIO& io, const std::string& folder);

// Compresses `json` if the name says so.
std::string encode_metadata_file(std::string_view location, std::string json);

}  // namespace bergy
