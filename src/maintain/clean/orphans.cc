#include "maintain/clean/orphans.h"

#include "io/location.h"
#include "maintain/clean/neighbours.h"
#include "maintain/clean/reach.h"

namespace bergy {
namespace {

// The name that each of some names means.
Properties expand_aliases(const Properties& aliases) {
  Properties meanings;
  for (const auto& [names, meaning] : aliases) {
    for (const std::string& name : split(names, ','))
      meanings[std::string(trim(name))] = trim(meaning);
  }
  return meanings;
}

// Other programs' marks, such as `_SUCCESS` and `.crc` files, and a catalog that shares the folder.
bool is_no_table_file(std::string_view relative_path) {
  const std::string_view name = file_name_of(relative_path);
  if (name == "version-hint.text" || name.starts_with("catalog.db")) return true;
  return std::ranges::any_of(split(relative_path, '/'), [](const std::string& part) {
    return (part.starts_with('_') || part.starts_with('.')) && !part.contains('=');
  });
}

class OrphanSearch {
 public:
  OrphanSearch(MaintainedTable& table, const OrphanOptions& options)
      : table_(table),
        options_(options),
        schemes_(expand_aliases(options.equal_schemes)),
        authorities_(expand_aliases(options.equal_authorities)) {
    table.catalog();
    const int64_t now_ms = table.runtime().clock->now_ms();
    cutoff_ms_ = options.older_than_ms.value_or(now_ms - kDefaultOrphanAge.count());
    check_orphan_age(now_ms - cutoff_ms_, options.force);
    catch_up();
  }

  void search(const std::string& folder) {
    const std::string prefix = reach_.addresses().of_folder(folder).path;
    Stage stage(table_, "listing files");
    const auto visit = [&](const StoredFile& file) {
      table_.runtime().cancellation->check();
      stage.advance();
      const Address address = reach_.addresses().of_file(file.location);
      if (!address.path.starts_with(prefix) || is_no_table_file(address.path.substr(prefix.size())))
        return;
      // A young metadata file is no orphan, but may show that the folder has another user.
      const bool is_of_interest = file.modified_ms < cutoff_ms_ || is_metadata_file(file.location);
      if (is_of_interest && !is_kept(file.location, address)) unreferenced_.push_back(file);
    };
    if (options_.listing) return static_cast<void>(std::ranges::for_each(*options_.listing, visit));
    table_.version().io->list(folder, [&](const FileInfo& file) {
      visit({file.location, file.size_bytes, file.modified_ms});
    });
  }

  // `check_sharing` runs only if there is something to delete.
  std::vector<StoredFile> finish(const std::function<void()>& check_sharing) {
    // Whatever was committed while the folder was being listed.
    if (table_.refresh()) {
      catch_up();
      std::erase_if(unreferenced_, [&](const StoredFile& file) {
        return is_kept(file.location, reach_.addresses().of_file(file.location));
      });
    }
    const auto is_young = [&](const StoredFile& file) { return file.modified_ms >= cutoff_ms_; };
    if (std::ranges::all_of(unreferenced_, is_young)) return {};
    check_sharing();
    refuse_foreign_metadata(table_, unreferenced_);

    std::erase_if(unreferenced_, is_young);
    spare_files_of_others(table_, unreferenced_);
    std::ranges::sort(unreferenced_, {}, &StoredFile::location);
    if (!options_.dry_run) {
      std::vector<std::string> locations;
      for (const StoredFile& file : unreferenced_) locations.push_back(file.location);
      table_.remove(locations);
    }
    return std::move(unreferenced_);
  }

 private:
  void catch_up() {
    table_.report({.stage = "reading manifests"});
    table_.read_consistently([&] {
      const TableContext context = table_.context();
      const TableMetadata& metadata = *context.metadata;
      require_may_delete_files(metadata, "remove orphan files");
      reach_.add(context, metadata.snapshots);
      reach_.add(table_.version().metadata_location);
      for (const MetadataLogEntry& entry : metadata.metadata_log) reach_.add(entry.file);
      for (const auto& file : metadata.statistics) reach_.add(file.path);
      for (const auto& file : metadata.partition_statistics) reach_.add(file.path);
    });
  }

  Reach::Origin meaning_of(const Reach::Origin& origin) const {
    return {text_property(schemes_, origin.first, origin.first),
            text_property(authorities_, origin.second, origin.second)};
  }

  bool is_kept(const std::string& location, const Address& address) const {
    const std::vector<Reach::Origin> recorded = reach_.origins_of(address);
    if (recorded.empty()) return false;
    const Reach::Origin listed = meaning_of({address.scheme, address.authority});
    for (const Reach::Origin& origin : recorded) {
      // Metadata that gives a bare path does not say where it lies.
      if (meaning_of(origin) == listed || origin == Reach::Origin{"file", ""}) return true;
    }
    if (options_.on_mismatch != PrefixMismatch::Fail)
      return options_.on_mismatch == PrefixMismatch::Keep;
    throw Error(
        ErrorKind::InvalidArgument,
        format_text("cannot tell whether '{}' is the file that the table has under '{}://{}'",
                    location, recorded[0].first, recorded[0].second),
        {.hint = "Nothing was deleted. If the two are one place, say so with equal_schemes "
                 "or equal_authorities; otherwise set prefix_mismatch_mode."});
  }

  MaintainedTable& table_;
  const OrphanOptions& options_;
  Properties schemes_;
  Properties authorities_;
  int64_t cutoff_ms_ = 0;
  Reach reach_;
  std::vector<StoredFile> unreferenced_;
};

void require_own_folder(const TableMetadata& table, const std::string& folder) {
  Addresses addresses;
  const Address given = addresses.of_folder(folder);
  for (const std::string& location : folders_of(table)) {
    const Address own = addresses.of_folder(location);
    if (own.scheme == given.scheme && own.authority == given.authority &&
        given.path.starts_with(own.path))
      return;
  }
  throw Error(ErrorKind::InvalidArgument,
              format_text("'{}' is outside the table's location, '{}'", folder, table.location),
              {.hint = "Name a folder under it, or under write.data.path or write.metadata.path."});
}

}  // namespace

void check_orphan_age(int64_t age_ms, bool force) {
  if (force || std::chrono::milliseconds(age_ms) >= std::chrono::days(1)) return;
  throw Error(ErrorKind::InvalidArgument,
              "files younger than a day may belong to a write that is still running",
              {.hint = "Choose a greater age. If nothing is writing to the table, use --force, or "
                       "force => true in SQL."});
}

std::vector<StoredFile> remove_orphan_files(MaintainedTable& table, const OrphanOptions& options) {
  const TableMetadataPtr metadata = table.version().metadata;
  const std::string folder =
      absolute_location(options.location.empty() ? metadata->location : options.location);
  require_own_folder(*metadata, folder);
  OrphanSearch search(table, options);
  refuse_shared_folder(table, folder);
  search.search(folder);
  return search.finish([] {});
}

std::vector<StoredFile> sweep_orphan_files(MaintainedTable& table, const OrphanOptions& options) {
  const TableMetadataPtr metadata = table.version().metadata;
  const std::string location = absolute_location(metadata->location);
  OrphanSearch search(table, options);
  std::vector<std::string> folders{location};
  if (metadata->uuid.empty() || !location.ends_with(metadata->uuid)) {
    folders = {join_location(location, "data"), join_location(location, "metadata")};
  }
  for (const std::string& folder : folders) search.search(folder);
  return search.finish([&] {
    for (const std::string& folder : folders) refuse_shared_folder(table, folder);
  });
}

}  // namespace bergy
