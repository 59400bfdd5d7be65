#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "catalog/catalog_backend.h"
#include "catalog/rest/table_access.h"

namespace bergy {

// A client of Iceberg's REST protocol. The server checks and writes all metadata.
class RestCatalog final : public CatalogBackend {
 public:
  // Asks the server for its configuration.
  explicit RestCatalog(const BackendOptions& options);

  CatalogAbilities abilities() override { return abilities_; }

  void create_namespace(const Namespace& name, const Properties& properties) override;
  void drop_namespace(const Namespace& name) override;
  bool namespace_exists(const Namespace& name) override;
  std::vector<Namespace> list_namespaces(const Namespace& parent) override;
  Properties namespace_properties(const Namespace& name) override;
  void update_namespace_properties(const Namespace& name, const Properties& set,
                                   const std::vector<std::string>& remove) override;

  std::vector<Identifier> list_tables(const Namespace& name) override;
  std::optional<LoadedTable> load_table(const Identifier& table) override;
  PinnedTables pin_tables() override;
  LoadedTable load_table_version(const Identifier& table, const std::string& version) override;
  LoadedTable register_table(const Identifier& table,
                             const std::string& metadata_location) override;
  void rename_table(const Identifier& from, const Identifier& to) override;
  void drop_table(const Identifier& table) override;
  LoadedTable unregister_table(const Identifier& table) override;
  bool purge_table(const Identifier& table) override;
  LoadedTable create_table(const Identifier& table, const TableMetadata& draft,
                           bool staged) override;

  std::string default_location(const Identifier& name, const std::string& uuid) override;
  std::shared_ptr<FileIO> file_io() override;

  std::vector<LoadedTable> commit(std::span<const TableCommit> commits) override;

  std::vector<Identifier> list_views(const Namespace& name) override;
  ViewMetadataPtr load_view(const Identifier& view) override;
  // Its metadata file, or empty if there is no such view.
  std::string view_location(const Identifier& view);
  ViewMetadataPtr define_view(const Identifier& view, const ViewDefinition& definition,
                              bool replace) override;
  ViewMetadataPtr register_view(const Identifier& view,
                                const std::string& metadata_location) override;
  void rename_view(const Identifier& from, const Identifier& to) override;
  void drop_view(const Identifier& view) override;

 private:
  // A table as the server last gave it.
  struct Known {
    Identifier name;
    std::string etag;
    LoadedTable table;
    std::shared_ptr<rest::TableAccess> access;
  };

  std::optional<Known> recall(const Identifier& name);
  void forget(const Identifier& name);
  // Takes in a reply about the current version of `call`'s subject.
  LoadedTable remember(const rest::Call& call, const HttpResponse& response);
  LoadedTable loaded(const rest::TableReply& reply,
                     std::shared_ptr<rest::TableAccess> access) const;
  // For a version that its name does not lead to. `call` can be made again for fresh credentials.
  LoadedTable detached(const rest::Call& call) const;

  std::vector<Identifier> list(std::string_view endpoint, const Namespace& name) const;
  void drop(const Identifier& table, bool purge);

  void check_able(std::span<const TableCommit> commits) const;
  LoadedTable commit_one(const TableCommit& commit);
  std::vector<LoadedTable> commit_together(std::span<const TableCommit> commits);
  // What a refusal means for the caller, who may delete files on hearing it.
  Error meaning_of(const Error& refusal, std::span<const TableCommit> commits);

  std::shared_ptr<const rest::Channel> channel_;
  std::shared_ptr<FileIO> given_io_;
  CatalogAbilities abilities_;
  std::mutex mutex_;
  std::list<Known> newest_first_;
};

}  // namespace bergy
