#include "maintain/clean/neighbours.h"

#include "catalog/metadata_files.h"
#include "maintain/clean/locations.h"
#include "maintain/clean/reach.h"
#include "manifest/puffin.h"

namespace bergy {
namespace {

// Two host names may be one machine. Two buckets or containers are not, though one can be reached
// under several domains.
bool overlap(const Address& a, const Address& b) {
  const auto bucket_of = [](const Address& address) {
    const bool has_host = address.scheme == "file" || address.scheme == "hdfs";
    return has_host ? "" : address.authority.substr(0, address.authority.find('.'));
  };
  if (bucket_of(a) != bucket_of(b)) return false;
  return a.path.starts_with(b.path) || b.path.starts_with(a.path);
}

// Also where it kept its metadata before its location was changed.
std::set<std::string> folders_used_by(const LoadedTable& table) {
  std::set<std::string> folders(std::from_range, folders_of(*table.metadata));
  std::vector<std::string_view> files{table.metadata_location};
  for (const MetadataLogEntry& entry : table.metadata->metadata_log) files.push_back(entry.file);
  for (const SnapshotPtr& snapshot : table.metadata->snapshots)
    files.push_back(snapshot->manifest_list);
  for (const std::string_view file : files) {
    if (!folder_of(file).empty()) folders.emplace(folder_of(file));
  }
  return folders;
}

// What to do about a namespace that the caller may not list.
enum class Hidden : uint8_t { Fail, Skip };

// `list()`, or nothing if the namespace has gone, or is hidden and may be.
template <typename List>
auto listed(Hidden hidden, List list) -> decltype(list()) {
  try {
    return list();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::NotFound) return {};
    if (error.kind() == ErrorKind::Forbidden && hidden == Hidden::Skip) return {};
    throw;
  }
}

void collect_namespaces(CatalogBackend& catalog, const Namespace& parent, Hidden hidden,
                        std::set<Namespace>& found) {
  for (const Namespace& child : listed(hidden, [&] { return catalog.list_namespaces(parent); })) {
    if (found.insert(child).second) collect_namespaces(catalog, child, hidden, found);
  }
}

// Hive and Glue take a name in any case, and list it in lower case.
bool differ_only_in_case(const Namespace& a, const Namespace& b) {
  return std::ranges::equal(a, b, equals_ignoring_case);
}

std::set<Namespace> all_namespaces(const MaintainedTable& table, Hidden hidden = Hidden::Fail) {
  std::set<Namespace> found;
  collect_namespaces(table.catalog(), {}, hidden, found);
  const Namespace& own = table.name().levels;
  if (std::ranges::none_of(found, std::bind_front(differ_only_in_case, own))) found.insert(own);
  return found;
}

std::vector<Identifier> other_tables(const MaintainedTable& table,
                                     const std::set<Namespace>& namespaces,
                                     Hidden hidden = Hidden::Fail) {
  std::vector<Identifier> names;
  for (const Namespace& name : namespaces) {
    names.append_range(listed(hidden, [&] { return table.catalog().list_tables(name); }));
  }
  const Identifier& own = table.name();
  if (std::erase(names, own) > 0) return names;
  std::erase_if(names, [&](const Identifier& name) {
    return differ_only_in_case(name.levels, own.levels) &&
           equals_ignoring_case(name.name, own.name);
  });
  return names;
}

std::vector<Identifier> all_views(CatalogBackend& catalog, const std::set<Namespace>& namespaces) {
  std::vector<Identifier> names;
  try {
    for (const Namespace& name : namespaces) names.append_range(catalog.list_views(name));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
  }
  return names;
}

[[noreturn]] void refuse_sharing(const std::string& folder, std::string_view kind,
                                 const Identifier& other) {
  throw Error(ErrorKind::InvalidArgument,
              format_text("'{}' is shared with the {} '{}'", folder, kind, to_string(other)),
              {.table = to_string(other),
               .hint = "Nothing was deleted. Give each table a location of its own."});
}

void add_files_of(MaintainedTable& table, const Identifier& name, Reach& reach) {
  std::optional<LoadedTable> other = table.catalog().load_table(name);
  while (other) {
    try {
      return reach.add({other->metadata, other->io, table.runtime()}, other->metadata->snapshots);
    } catch (const Error& error) {
      // Its own expiry may have deleted a manifest since it was loaded.
      if (error.kind() != ErrorKind::NotFound) throw;
      const std::string tried = other->metadata_location;
      other = table.catalog().load_table(name);
      if (other && other->metadata_location == tried) throw;
    }
  }
}

enum class Owner : uint8_t { ThisTable, Another, Nobody };

Owner owner_of_metadata(const TableContext& table, const StoredFile& file) {
  try {
    // Writers put the UUID first, which spares parsing the rest.
    const auto input = table.io->open(file.location, std::nullopt);
    const std::string start = read_range(*input, 0, std::min<int64_t>(input->size(), 256));
    const std::string& uuid = table.metadata->uuid;
    if (!uuid.empty() && start.contains('"' + uuid + '"')) return Owner::ThisTable;
    if (start.contains("\"view-uuid\"")) return Owner::Another;
    const TableMetadataPtr other = read_table_metadata(*table.io, file.location);
    const bool is_same =
        other->uuid.empty() ? other->location == table.metadata->location : other->uuid == uuid;
    return is_same ? Owner::ThisTable : Owner::Another;
  } catch (const Error& error) {
    // What a writer left when it died is no table.
    if (error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Corrupt)
      return Owner::Nobody;
    throw;
  }
}

}  // namespace

std::vector<std::string> folders_of(const TableMetadata& table) {
  std::vector<std::string> folders{table.location};
  for (const char* key : {"write.data.path", "write.metadata.path", "write.object-storage.path",
                          "write.folder-storage.path"}) {
    std::string folder = text_property(table.properties, key);
    if (!folder.empty()) folders.push_back(std::move(folder));
  }
  return folders;
}

void refuse_shared_folder(MaintainedTable& table, const std::string& folder) {
  CatalogBackend& catalog = table.catalog();
  Addresses addresses;
  const Address own = addresses.of_folder(folder);
  const std::set<Namespace> namespaces = all_namespaces(table);
  const std::vector<Identifier> names = other_tables(table, namespaces);
  parallel_for(table.runtime(), names.size(), [&](size_t i) {
    const auto other = with_context(
        {.table = to_string(names[i]),
         .hint = "Nothing was deleted: whether that table shares the folder cannot be told."},
        [&] { return catalog.load_table(names[i]); });
    if (!other) return;
    for (const std::string& used : folders_used_by(*other)) {
      if (overlap(own, addresses.of_folder(used))) {
        refuse_sharing(folder, "table", names[i]);
      }
    }
  });
  for (const Identifier& name : all_views(catalog, namespaces)) {
    const ViewMetadataPtr view =
        with_context({.table = to_string(name)}, [&] { return catalog.load_view(name); });
    if (view && overlap(own, addresses.of_folder(view->location))) {
      refuse_sharing(folder, "view", name);
    }
  }
}

void refuse_twin(MaintainedTable& table) {
  const LoadedTable own = table.version();
  // The right to maintain a table need not come with the right to see others.
  const std::vector<Identifier> names =
      other_tables(table, all_namespaces(table, Hidden::Skip), Hidden::Skip);
  const std::set<std::string> folders = folders_used_by(own);
  parallel_for(table.runtime(), names.size(), [&](size_t i) {
    std::optional<LoadedTable> other;
    try {
      other = with_context(
          {.table = to_string(names[i]),
           .hint = "Nothing was deleted: whether that table shares the files cannot be told."},
          [&] { return table.catalog().load_table(names[i]); });
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Io) throw;
    }
    if (!other || other->metadata->uuid != own.metadata->uuid) return;
    for (const std::string& used : folders_used_by(*other)) {
      if (!folders.contains(used)) continue;
      throw Error(
          ErrorKind::InvalidArgument,
          format_text("the table's files are shared with the table '{}'", to_string(names[i])),
          {.table = to_string(names[i]),
           .hint = "Nothing was deleted. Drop one of the two names, without PURGE."});
    }
  });
}

void spare_files_of_others(MaintainedTable& table, std::vector<StoredFile>& files) {
  if (files.empty()) return;
  for (const Identifier& name : other_tables(table, all_namespaces(table))) {
    Reach reach;
    with_context({.table = to_string(name),
                  .hint = "Nothing was deleted: whether that table has the files cannot be told."},
                 [&] { add_files_of(table, name, reach); });
    std::erase_if(files, [&](const StoredFile& file) { return reach.has_path(file.location); });
  }
}

bool is_metadata_file(std::string_view location) {
  return location.ends_with(".metadata.json") || location.ends_with(".metadata.json.gz");
}

void refuse_foreign_metadata(const MaintainedTable& table,
                             std::span<const StoredFile> unreferenced) {
  const TableContext context = table.context();
  const std::optional<int64_t> current = metadata_version(table.version().metadata_location);
  parallel_for(context.runtime, unreferenced.size(), [&](size_t i) {
    const StoredFile& file = unreferenced[i];
    if (!is_metadata_file(file.location)) return;
    const Owner owner = owner_of_metadata(context, file);
    // A commit that failed, or is under way, is one version ahead at most.
    const bool is_ahead =
        owner == Owner::ThisTable && current && metadata_version(file.location) > *current + 1;
    if (owner != Owner::Another && !is_ahead) return;
    throw Error(
        ErrorKind::InvalidArgument,
        format_text("the location is shared: '{}' belongs to {}", file.location,
                    is_ahead ? "a later version that this catalog does not know" : "another table"),
        {.hint = "Nothing was deleted. If nobody uses that table, delete its metadata files."});
  });
}

std::vector<StoredFile> unlogged_metadata(const MaintainedTable& table, int64_t older_than_ms) {
  const LoadedTable current = table.version();
  std::optional<int64_t> oldest = metadata_version(current.metadata_location);
  for (const MetadataLogEntry& entry : current.metadata->metadata_log) {
    oldest = std::min(oldest, metadata_version(entry.file));
  }
  if (oldest.value_or(0) <= 0) return {};

  const std::string folder(folder_of(current.metadata_location));
  std::vector<StoredFile> files;
  try {
    current.io->list(folder, [&](const FileInfo& file) {
      if (folder_of(file.location) != folder || !is_metadata_file(file.location)) return;
      if (file.modified_ms < older_than_ms &&
          metadata_version(file.location).value_or(*oldest) < *oldest) {
        files.push_back({file.location, file.size_bytes, file.modified_ms});
      }
    });
  } catch (const Error& error) {
    // Expiry needs no right to list.
    if (error.kind() != ErrorKind::Forbidden) throw;
    return {};
  }
  const TableContext context = table.context();
  parallel_for(context.runtime, files.size(), [&](size_t i) {
    if (owner_of_metadata(context, files[i]) != Owner::ThisTable) files[i].location.clear();
  });
  std::erase_if(files, [](const StoredFile& file) { return file.location.empty(); });
  return files;
}

}  // namespace bergy
