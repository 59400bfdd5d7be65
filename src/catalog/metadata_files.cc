#include "catalog/metadata_files.h"

#include <limits>

#include "base/compression.h"
#include "base/error.h"
#include "base/expansion.h"
#include "base/uuid.h"
#include "format/metadata_json.h"
#include "io/location.h"

namespace bergy {
namespace {

constexpr std::string_view kGzipSuffix = ".gz.metadata.json";

// The file's name up to its first dot.
std::string_view stem_of(std::string_view location) {
  location.remove_prefix(location.rfind('/') + 1);
  return location.substr(0, location.find('.'));
}

}  // namespace

std::optional<int64_t> metadata_version(std::string_view location) {
  std::string_view stem = stem_of(location);
  if (parse_uuid(stem)) return std::nullopt;
  if (stem.starts_with('v')) stem.remove_prefix(1);
  const std::optional<int64_t> version = parse_integer(stem.substr(0, stem.find('-')));
  return version < std::numeric_limits<int32_t>::max() ? version : std::nullopt;
}

bool has_unique_name(std::string_view location) {
  const std::string_view stem = stem_of(location);
  return parse_uuid(stem.substr(stem.find('-') + 1)).has_value();
}

std::string_view metadata_suffix(const Properties& properties) {
  const std::string codec =
      to_lower(text_property(properties, "write.metadata.compression-codec", "none"));
  if (codec == "gzip") return kGzipSuffix;
  if (codec == "none") return ".metadata.json";
  fail(ErrorKind::InvalidArgument,
       "'write.metadata.compression-codec' must be none or gzip, not '{}'", codec);
}

std::string metadata_folder(const std::string& location, const Properties& properties) {
  const std::string chosen = text_property(properties, "write.metadata.path");
  return chosen.empty() ? join_location(location, "metadata") : chosen;
}

TableMetadataPtr read_table_metadata(FileIO& io, const std::string& location) {
  return with_context({.file = location}, [&] {
    // In an object store, each part would be a request.
    if (!local_path(location)) {
      return std::make_shared<const TableMetadata>(parse_table_metadata(io.read(location)));
    }
    const std::unique_ptr<InputFile> file = io.open(location, std::nullopt);
    const auto read_at = [&](size_t start, std::span<char> out) {
      file->read_at(static_cast<int64_t>(start), out);
    };
    return std::make_shared<const TableMetadata>(
        parse_table_metadata(StoredText{static_cast<size_t>(file->size()), read_at}));
  });
}

ViewMetadataPtr read_view_metadata(FileIO& io, const std::string& location) {
  return with_context({.file = location}, [&] {
    return std::make_shared<const ViewMetadata>(parse_view_metadata(io.read(location)));
  });
}

std::string encode_metadata_file(std::string_view location, std::string json) {
  if (!location.ends_with(kGzipSuffix)) return json;
  std::string stored = compress(Codec::Gzip, json);
  kMetadataExpansion.check(ErrorKind::InvalidArgument, stored.size(), json.size());
  return stored;
}

}  // namespace bergy
