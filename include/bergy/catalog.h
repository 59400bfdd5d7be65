#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/runtime.h"
#include "bergy/table.h"
#include "catalog/catalog_refs.h"
#include "commit/isolation.h"
#include "format/table_definition.h"
#include "format/view_metadata.h"

namespace bergy {

class CatalogBackend;
class Transaction;

struct CreateOptions {
  // `Replace` keeps the table's history.
  IfExists if_exists = IfExists::Fail;
  // The first rows, committed together with the definition.
  std::shared_ptr<arrow::RecordBatchReader> rows;
};

// A handle on a catalog. Cheap to copy, and safe to use from several threads.
// A missing name throws `NotFound` with the nearest one that exists.
class Catalog {
 public:
  Catalog(std::string name, std::shared_ptr<CatalogBackend> backend, Runtime runtime);

  const std::string& name() const;
  const Runtime& runtime() const;

  // The default namespace always exists: it is made on first use.
  void create_namespace(const Namespace& name, const Properties& properties = {});
  void drop_namespace(const Namespace& name);
  bool namespace_exists(const Namespace& name) const;
  std::vector<Namespace> list_namespaces(const Namespace& parent = {}) const;
  Properties namespace_properties(const Namespace& name) const;
  void update_namespace_properties(const Namespace& name, const Properties& set,
                                   const std::vector<std::string>& remove = {});

  std::vector<Identifier> list_tables(const Namespace& name) const;
  Table table(const Identifier& name) const;
  std::optional<Table> find_table(const Identifier& name) const;
  Table create_table(const Identifier& name, const TableDefinition& definition,
                     const CreateOptions& options = {});
  Table register_table(const Identifier& name, const std::string& metadata_location);
  // Removes the name and no file. Returns the table's last metadata file, to register elsewhere.
  std::string unregister_table(const Identifier& name);
  void rename_table(const Identifier& from, const Identifier& to);
  // `purge` also deletes the table's files; its data files stay if it has `gc.enabled=false`.
  void drop_table(const Identifier& name, bool purge = false);

  std::vector<Identifier> list_views(const Namespace& name) const;
  ViewMetadataPtr view(const Identifier& name) const;
  // Null when there is none.
  ViewMetadataPtr find_view(const Identifier& name) const;
  ViewMetadataPtr create_view(const Identifier& name, const ViewDefinition& definition,
                              IfExists if_exists = IfExists::Fail);
  ViewMetadataPtr register_view(const Identifier& name, const std::string& metadata_location);
  void rename_view(const Identifier& from, const Identifier& to);
  void drop_view(const Identifier& name);

  // Begins a transaction, which sees every table as it is now.
  Transaction transaction(Isolation isolation = Isolation::Serializable) const;

  // The branches and tags of the whole catalog. Throws `Unsupported` unless it is Nessie.
  CatalogRefs& refs() const;

  struct State;

 protected:
  explicit Catalog(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

// A catalog whose tables stay as of one instant, and whose changes nobody else sees until they are
// committed together. It holds no lock. When its last copy goes, it is rolled back.
//
// Tables may be created and changed in any way; a change that throws leaves the others staged.
// Dropping, renaming and registering, and changes to namespaces and views, are refused.
class Transaction : public Catalog {
 public:
  // Each ends the transaction and its table handles, even when it throws.
  void commit();
  void rollback();

 private:
  friend class Catalog;
  explicit Transaction(std::shared_ptr<State> state) : Catalog(std::move(state)) {}
};

struct ConnectOptions {
  // By default `BERGY_WAREHOUSE`, else the configured one, else `./warehouse`.
  std::string warehouse;
  // Catalog and storage properties by Iceberg's standard names, over the configured ones.
  Properties properties;
  Runtime runtime;
};

// `target` is a name from the configuration file, a catalog URI, or a warehouse folder with a
// SQLite catalog in it. By default it is `BERGY_CATALOG`, else the configured default, else the
// warehouse. Nothing is created until something is written.
Catalog connect(std::string_view target = "", const ConnectOptions& options = {});

struct OpenOptions {
  // The table was copied: the location that it records is replaced by where it lies.
  bool moved = false;
  Properties properties;
  Runtime runtime;
};

// A table for reading only, from its folder or one of its metadata files.
Table open_table(const std::string& location, const OpenOptions& options = {});

// The Iceberg schema for Arrow data, to create a table with.
Schema schema_from_arrow(const arrow::Schema& schema, int format_version = kDefaultFormatVersion);

}  // namespace bergy
