#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "format/identifier.h"
#include "format/table_requirement.h"
#include "format/view_metadata.h"
#include "io/file_io.h"

namespace bergy {

class TableService;

struct LoadedTable {
  TableMetadataPtr metadata;
  std::string metadata_location;
  std::shared_ptr<FileIO> io;
  // Null unless the catalog plans the table's scans or takes reports of them.
  std::shared_ptr<TableService> service;
};

// One table's part in a commit. Without updates, the table was only read: its requirements are
// checked with the rest, and it gets no new metadata file.
struct TableCommit {
  Identifier table;
  std::vector<TableRequirement> requirements;
  TableUpdates updates;
  // The metadata file that the updates were worked out on, if no later one will do. Requirements
  // cannot say that a snapshot or a spec is still there. Other vendors' REST servers ignore this.
  std::string exact_base;
};

// A catalog's tables as they all were at one instant. It holds no lock.
struct PinnedTables {
  std::vector<Identifier> names;
  // Nothing for a table that did not exist then.
  std::function<std::optional<LoadedTable>(const Identifier&)> load;
  // For each of `names`, what `load_table_version` takes.
  std::vector<std::string> versions;
};

// Where catalogs differ.
struct CatalogAbilities {
  // `pin_tables` works. Otherwise it throws `Unsupported`.
  bool pins_tables = true;
  // One commit can change several tables.
  bool changes_several_tables = true;
  // A commit can hold entries without updates.
  bool checks_reads = true;
  // It chooses a new table's UUID, location and storage: see `create_table`.
  bool places_tables = false;
  // It moves an append that read no table onto a rival's commit, instead of refusing it.
  bool rebases_appends = false;
};

// Names, and the pointers from names to metadata. Safe to call from any thread.
// A missing name throws `NotFound`, and a taken one `AlreadyExists`.
class CatalogBackend {
 public:
  virtual ~CatalogBackend() = default;

  // A commit that needs more is refused as `Unsupported` before anything changes.
  virtual CatalogAbilities abilities() { return {}; }

  virtual void create_namespace(const Namespace& name, const Properties& properties) = 0;
  // Throws `NotEmpty` while it holds a table, a view or a namespace.
  virtual void drop_namespace(const Namespace& name) = 0;
  virtual bool namespace_exists(const Namespace& name) = 0;
  // The direct children of `parent`, in full and sorted.
  virtual std::vector<Namespace> list_namespaces(const Namespace& parent) = 0;
  virtual Properties namespace_properties(const Namespace& name) = 0;
  virtual void update_namespace_properties(const Namespace& name, const Properties& set,
                                           const std::vector<std::string>& remove) = 0;

  // Sorted.
  virtual std::vector<Identifier> list_tables(const Namespace& name) = 0;
  // Nothing when there is no such table. Never stale.
  virtual std::optional<LoadedTable> load_table(const Identifier& table) = 0;
  // For a transaction. The backend must outlive the result.
  virtual PinnedTables pin_tables() = 0;
  // A version that `pin_tables` gave, perhaps in another process. It is trusted: never pass text
  // that a caller could have chosen. Throws `Conflict` once its file has been deleted.
  virtual LoadedTable load_table_version(const Identifier& table, const std::string& version);
  virtual LoadedTable register_table(const Identifier& table,
                                     const std::string& metadata_location) = 0;
  virtual void rename_table(const Identifier& from, const Identifier& to) = 0;
  // Removes the name and no file.
  virtual void drop_table(const Identifier& table) = 0;
  // The same, and returns the table's last version, to be registered elsewhere.
  virtual LoadedTable unregister_table(const Identifier& table);
  // Drops the table and leaves its files for the catalog to delete. False, with nothing changed,
  // when deleting them is the caller's job.
  virtual bool purge_table(const Identifier& /*table*/) { return false; }

  // Only for a catalog that `places_tables`. `draft` has no location unless the user gave one. When
  // `staged`, the table is only described, and a later commit creates it.
  virtual LoadedTable create_table(const Identifier& table, const TableMetadata& draft,
                                   bool staged);

  // Where a new table or view goes unless told otherwise, and the storage that reaches it.
  virtual std::string default_location(const Identifier& name, const std::string& uuid) = 0;
  virtual std::shared_ptr<FileIO> file_io() = 0;

  // Applies every entry or none, and returns each table's new state in the same order. A table is
  // created by an entry that requires it to be absent.
  //
  // `Conflict`: a requirement failed or a rival swapped first; the caller may rebuild and retry.
  // `CommitUnknown`: the swap may have happened, so nothing may be deleted or replayed.
  // Any other error: nothing changed.
  virtual std::vector<LoadedTable> commit(std::span<const TableCommit> commits) = 0;

  virtual std::vector<Identifier> list_views(const Namespace& name) = 0;
  // Null when there is no such view.
  virtual ViewMetadataPtr load_view(const Identifier& view) = 0;
  // Creates the view, or with `replace` gives an existing one a new version.
  virtual ViewMetadataPtr define_view(const Identifier& view, const ViewDefinition& definition,
                                      bool replace) = 0;
  virtual ViewMetadataPtr register_view(const Identifier& view,
                                        const std::string& metadata_location);
  virtual void rename_view(const Identifier& from, const Identifier& to) = 0;
  virtual void drop_view(const Identifier& view) = 0;
};

struct BackendOptions {
  std::string name = "default";
  // `uri`, `warehouse` and the rest, by Iceberg's standard names.
  Properties properties;
  Runtime runtime;
  // By default made from the properties.
  std::shared_ptr<FileIO> io;
};

// The catalog that the `uri` property names. Refuses by name a kind that Bergy lacks.
std::shared_ptr<CatalogBackend> open_backend(const BackendOptions& options);

// A table without a catalog, from its metadata file or its folder. With `moved`, the location that
// it records is replaced by where it lies.
LoadedTable load_table_at(const std::shared_ptr<FileIO>& io, const std::string& location,
                          bool moved);

}  // namespace bergy
