#include "bergy/migration.h"

#include "api/handle_state.h"
#include "base/uuid.h"
#include "catalog/hive/hive_catalog.h"
#include "catalog/rest/rest_catalog.h"
#include "data/adopt_files.h"
#include "io/location.h"
#include "maintain/clean/locations.h"
#include "table/file_changes.h"
#include "table/write.h"

namespace bergy {
namespace {

using Outcome = MigratedEntry::Outcome;

// Empty if there is no such view.
std::string file_of_view(CatalogBackend& catalog, const Identifier& name) {
  if (auto* pointers = dynamic_cast<PointerCatalog*>(&catalog)) {
    return pointers->find_view(name).metadata_location;
  }
  return dynamic_cast<RestCatalog&>(catalog).view_location(name);
}

class CatalogMigration {
 public:
  CatalogMigration(const Catalog& from, const Catalog& to, bool is_dry,
                   const std::function<void(const MigratedEntry&)>& report)
      : from_(Catalog::State::of(from).outside_transaction("migrate a catalog")),
        to_(Catalog::State::of(to).outside_transaction("migrate a catalog")),
        runtime_(from.runtime()),
        is_dry_(is_dry),
        report_(report) {}

  void migrate(const Namespace& name) {
    std::optional<Error> failure;
    try {
      if (!is_dry_ && !name.empty()) make_namespace(name);
    } catch (const Error& error) {
      failure = error;
    }
    if (!name.empty()) {
      for (const Identifier& table : from_.list_tables(name)) migrate({table, false}, failure);
      for (const Identifier& view : from_.list_views(name)) migrate({view, true}, failure);
    }
    for (const Namespace& child : from_.list_namespaces(name)) migrate(child);
  }

 private:
  void make_namespace(const Namespace& name) {
    if (name.empty() || to_.namespace_exists(name)) return;
    make_namespace({name.begin(), name.end() - 1});
    to_.create_namespace(name, from_.namespace_properties(name));
  }

  void migrate(MigratedEntry entry, const std::optional<Error>& failure) {
    runtime_.cancellation->check();
    try {
      if (failure) throw Error(*failure);
      entry.detail = file_of(from_, entry);
      if (entry.detail.empty()) return;  // Dropped meanwhile.
      entry.outcome = enter(entry);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      entry.outcome = Outcome::Failed;
      entry.detail = error.message();
    }
    report_(entry);
  }

  Outcome enter(const MigratedEntry& entry) {
    const std::string taken = file_of(to_, entry);
    if (taken == entry.detail) return Outcome::AlreadyThere;
    if (!taken.empty()) fail(ErrorKind::AlreadyExists, "the target has that name, at {}", taken);
    if (is_dry_) return Outcome::Registered;
    if (entry.is_view) {
      to_.register_view(entry.name, entry.detail);
    } else {
      to_.register_table(entry.name, entry.detail);
    }
    return Outcome::Registered;
  }

  static std::string file_of(CatalogBackend& catalog, const MigratedEntry& entry) {
    if (entry.is_view) return file_of_view(catalog, entry.name);
    return catalog.load_table(entry.name).value_or(LoadedTable()).metadata_location;
  }

  CatalogBackend& from_;
  CatalogBackend& to_;
  Runtime runtime_;
  bool is_dry_;
  const std::function<void(const MigratedEntry&)>& report_;
};

HiveCatalog& hive_of(const Catalog& catalog) {
  CatalogBackend& backend = Catalog::State::of(catalog).outside_transaction("import a Hive table");
  if (auto* hive = dynamic_cast<HiveCatalog*>(&backend)) return *hive;
  throw Error(ErrorKind::Unsupported, "only a Hive catalog has Hive tables",
              {.hint = "For a folder of files, create a table and call add_files."});
}

// Reads every file's footer before `before_commit` runs.
int64_t import_table(const Catalog& catalog, const PlainHiveTable& source, const Identifier& name,
                     TableDefinition definition, const std::function<void()>& before_commit) {
  HiveCatalog& hive = hive_of(catalog);
  const std::string uuid = random_uuid(*catalog.runtime().random);
  definition.schema = source.schema;
  for (const std::string& column : source.partition_by) {
    definition.partition_by.push_back(to_dotted_name({column}));
  }
  if (definition.location.empty()) definition.location = hive.default_location(name, uuid);

  int64_t count = 0;
  Catalog::State::of(catalog).create(name, hive.file_io(), [&](PendingTable& table) {
    table.stage([definition, uuid](Attempt&) { return updates_to_create(definition, uuid); });
    table.stage(ensure_name_mapping);
    SnapshotChange change = begin_change(table, {});
    for (const PlainHiveTable::Folder& folder : source.folders) {
      change.added.append_range(
          describe_partition(table.context(), folder.location, folder.format, folder.values));
    }
    count = std::ssize(change.added);
    if (count > 0) stage_change(table, std::move(change));
    before_commit();
  });
  return count;
}

}  // namespace

void migrate_catalog(const Catalog& from, const Catalog& to, const MigrateCatalogOptions& options,
                     const std::function<void(const MigratedEntry&)>& report) {
  CatalogMigration(from, to, options.dry_run, report).migrate(options.within);
}

int64_t migrate_hive_table(const Catalog& catalog, const Identifier& name,
                           const HiveImportOptions& options) {
  HiveCatalog& hive = hive_of(catalog);
  const PlainHiveTable source = hive.read_plain_table(name);
  const Identifier backup =
      options.backup.value_or(Identifier(name.levels, name.name + "_backup_"));
  TableDefinition definition{.properties = options.properties, .location = source.location};
  definition.properties["migrated"] = "true";

  std::function<void()> put_back;
  int64_t count = 0;
  try {
    count = import_table(catalog, source, name, definition,
                         [&] { put_back = hive.set_aside(name, backup); });
  } catch (const Error& error) {
    if (put_back && error.kind() != ErrorKind::CommitUnknown) put_back();
    throw;
  }
  if (options.drop_backup) hive.drop_entry(backup);
  return count;
}

int64_t snapshot_hive_table(const Catalog& catalog, const Identifier& source,
                            const Identifier& name, const HiveImportOptions& options) {
  const PlainHiveTable plain = hive_of(catalog).read_plain_table(source);
  TableDefinition definition{.properties = options.properties};
  definition.properties["snapshot"] = "true";
  definition.properties["gc.enabled"] = "false";
  if (!options.location.empty()) {
    definition.location = absolute_location(options.location);
    Addresses addresses;
    const std::string own = addresses.of_folder(definition.location).path;
    const std::string theirs = addresses.of_folder(plain.location).path;
    if (own.starts_with(theirs) || theirs.starts_with(own)) {
      fail(ErrorKind::InvalidArgument, "a snapshot cannot share the folder {}", plain.location);
    }
  }
  return import_table(catalog, plain, name, definition, [] {});
}

}  // namespace bergy
