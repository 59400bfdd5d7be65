#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bergy/catalog.h"

// Bringing tables into a catalog. No data file is copied or changed.
namespace bergy {

struct MigratedEntry {
  enum class Outcome : uint8_t {
    Registered,
    // The target has it, at this very version.
    AlreadyThere,
    Failed,
  };

  Identifier name;
  bool is_view = false;
  Outcome outcome = Outcome::Registered;
  // Its metadata file, or why it failed.
  std::string detail;
};

struct MigrateCatalogOptions {
  // Only what lies in this namespace, at any depth.
  Namespace within;
  // Says what would happen, and changes nothing.
  bool dry_run = false;
};

// Registers the tables and views of `from` in `to`, with their namespaces, and reports each. It
// leaves `from` as it is, so whoever goes on writing there splits a table in two. A name that `to`
// has is never replaced, and one entry's failure stops no other.
void migrate_catalog(const Catalog& from, const Catalog& to, const MigrateCatalogOptions& options,
                     const std::function<void(const MigratedEntry&)>& report);

struct HiveImportOptions {
  Properties properties;
  // For a snapshot: where its own files go.
  std::string location;
  // For a migration: the name that the Hive table gets, by default its own and "_backup_".
  std::optional<Identifier> backup;
  bool drop_backup = false;
};

// For a Hive catalog, and a Hive table of Parquet or ORC files. Each gives the number of files.
//
// Puts an Iceberg table over the same files in its place. Nothing may write to it meanwhile.
int64_t migrate_hive_table(const Catalog& catalog, const Identifier& name,
                           const HiveImportOptions& options = {});
// Makes another table over its files, which that table never deletes.
int64_t snapshot_hive_table(const Catalog& catalog, const Identifier& source,
                            const Identifier& name, const HiveImportOptions& options = {});

}  // namespace bergy
