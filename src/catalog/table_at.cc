#include <algorithm>
#include <array>

#include "base/error.h"
#include "catalog/catalog_backend.h"
#include "catalog/metadata_files.h"
#include "io/location.h"

namespace bergy {
namespace {

constexpr auto kSuffixes =
    std::to_array<std::string_view>({".metadata.json", ".gz.metadata.json", ".metadata.json.gz"});

bool is_metadata_file(std::string_view location) {
  return std::ranges::any_of(kSuffixes,
                             [&](std::string_view suffix) { return location.ends_with(suffix); });
}

std::string parent_of(const std::string& location) {
  return location.substr(0, location.rfind('/'));
}

std::optional<std::string> find_by_stem(FileIO& io, const std::string& folder,
                                        const std::string& stem) {
  for (const std::string_view suffix : kSuffixes) {
    std::string location = join_location(folder, stem + std::string(suffix));
    if (io.exists(location)) return location;
  }
  return std::nullopt;
}

// Empty if there is none. A writer deletes it before it writes the next.
std::string read_hint(FileIO& io, const std::string& folder) {
  try {
    return std::string(trim(io.read(join_location(folder, "version-hint.text"))));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Corrupt) throw;
    return "";
  }
}

// The last of the versions that follow `first` without a gap, or nothing if that is not there.
std::optional<std::string> find_last_from(FileIO& io, const std::string& folder, int64_t first) {
  std::optional<std::string> newest;
  for (int64_t version = first;; ++version) {
    std::optional<std::string> next = find_by_stem(io, folder, format_text("v{}", version));
    if (!next) return newest;
    newest = std::move(next);
  }
}

std::optional<std::string> find_hinted(FileIO& io, const std::string& folder) {
  const std::string hint = read_hint(io, folder);
  if (hint.empty() || hint.contains('/') || hint.contains('\0')) return std::nullopt;
  if (is_metadata_file(hint) && io.exists(join_location(folder, hint))) {
    return join_location(folder, hint);
  }
  if (!parse_integer(hint)) {
    return find_by_stem(io, folder, hint).or_else([&] {
      return find_by_stem(io, folder, "v" + hint);
    });
  }
  // The hint is written after the commit, so it may lag.
  return find_last_from(io, folder, metadata_version(hint).value_or(0));
}

// The files with the highest version, and those whose names have none.
std::vector<std::string> find_candidates(FileIO& io, const std::string& folder) {
  std::vector<std::string> files;
  std::optional<int64_t> highest;
  io.list(folder, [&](const FileInfo& file) {
    if (!is_metadata_file(file.location) || parent_of(file.location) != folder) return;
    files.push_back(file.location);
    highest = std::max(highest, metadata_version(file.location));
  });
  std::erase_if(files, [&](const std::string& file) {
    const std::optional<int64_t> version = metadata_version(file);
    return version && version < highest;
  });
  std::ranges::sort(files);
  return files;
}

LoadedTable load_newest(FileIO& io, const std::string& table_folder) {
  const std::string folder = join_location(table_folder, "metadata");
  const std::optional<std::string> hinted = find_hinted(io, folder);
  LoadedTable newest;
  for (const std::string& file : hinted ? std::vector{*hinted} : find_candidates(io, folder)) {
    const TableMetadataPtr metadata = read_table_metadata(io, file);
    if (!newest.metadata || metadata->last_updated_ms >= newest.metadata->last_updated_ms) {
      newest = {.metadata = metadata, .metadata_location = file};
    }
  }
  if (newest.metadata) return newest;
  throw Error(ErrorKind::NotFound, format_text("there is no table at {}", table_folder),
              {.hint = "Name a metadata file, or the folder that holds the folder 'metadata'."});
}

// Where the table lies, given where its metadata file does.
std::string actual_location(const LoadedTable& table) {
  const std::string folder = parent_of(table.metadata_location);
  const std::string_view root = without_trailing_slashes(table.metadata->location);
  const std::string recorded =
      metadata_folder(table.metadata->location, table.metadata->properties);
  if (recorded.starts_with(root)) {
    const std::string_view below = without_trailing_slashes(recorded).substr(root.size());
    if (folder.ends_with(below)) return folder.substr(0, folder.size() - below.size());
  }
  return parent_of(folder);
}

}  // namespace

std::optional<std::string> find_numbered_metadata(FileIO& io, const std::string& folder) {
  const std::optional<int64_t> hinted = parse_integer(read_hint(io, folder));
  if (hinted > 0 && hinted < INT32_MAX) {
    if (auto newest = find_last_from(io, folder, *hinted)) return newest;
  }
  return list_numbered_metadata(io, folder);
}

std::optional<std::string> list_numbered_metadata(FileIO& io, const std::string& folder) {
  std::optional<int64_t> highest;
  io.list(folder, [&](const FileInfo& file) {
    if (is_metadata_file(file.location) && file.location.starts_with(folder + "/v") &&
        parent_of(file.location) == folder) {
      highest = std::max(highest, metadata_version(file.location));
    }
  });
  return highest ? find_last_from(io, folder, *highest) : std::nullopt;
}

LoadedTable load_table_at(const std::shared_ptr<FileIO>& io, const std::string& location,
                          bool moved) {
  const std::string absolute = absolute_location(location);
  const bool is_file = is_metadata_file(absolute) || io->exists(absolute);
  LoadedTable table = is_file ? LoadedTable{read_table_metadata(*io, absolute), absolute}
                              : load_newest(*io, absolute);
  table.io = io;
  if (moved) {
    table.io = relocate(io, table.metadata->location, is_file ? actual_location(table) : absolute);
  }
  return table;
}

}  // namespace bergy
