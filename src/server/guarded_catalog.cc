#include "server/guarded_catalog.h"

#include "server/committer.h"

namespace bergy::server {
namespace {

class GuardedCatalog final : public CatalogBackend {
 public:
  explicit GuardedCatalog(Services& services) : services_(services), inner_(services.catalog) {}

  std::optional<LoadedTable> load_table(const Identifier& table) override {
    return inner_.load_table(table).transform(
        [&](LoadedTable one) { return confined(table, std::move(one)); });
  }
  std::vector<LoadedTable> commit(std::span<const TableCommit> commits) override {
    if (commits.size() != 1) refuse();
    return {confined(commits.front().table, services_.committer.commit(commits.front()))};
  }

  CatalogAbilities abilities() override { return {false, false, false}; }
  bool namespace_exists(const Namespace& name) override { return inner_.namespace_exists(name); }
  std::vector<Namespace> list_namespaces(const Namespace& parent) override {
    return inner_.list_namespaces(parent);
  }
  Properties namespace_properties(const Namespace& name) override {
    return inner_.namespace_properties(name);
  }
  std::vector<Identifier> list_tables(const Namespace& name) override {
    return inner_.list_tables(name);
  }
  std::vector<Identifier> list_views(const Namespace& name) override {
    return inner_.list_views(name);
  }
  ViewMetadataPtr load_view(const Identifier& view) override { return inner_.load_view(view); }

  void create_namespace(const Namespace&, const Properties&) override { refuse(); }
  void drop_namespace(const Namespace&) override { refuse(); }
  void update_namespace_properties(const Namespace&, const Properties&,
                                   const std::vector<std::string>&) override {
    refuse();
  }
  PinnedTables pin_tables() override { refuse(); }
  LoadedTable register_table(const Identifier&, const std::string&) override { refuse(); }
  void rename_table(const Identifier&, const Identifier&) override { refuse(); }
  void drop_table(const Identifier&) override { refuse(); }
  std::string default_location(const Identifier&, const std::string&) override { refuse(); }
  std::shared_ptr<FileIO> file_io() override { refuse(); }
  ViewMetadataPtr define_view(const Identifier&, const ViewDefinition&, bool) override { refuse(); }
  void rename_view(const Identifier&, const Identifier&) override { refuse(); }
  void drop_view(const Identifier&) override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    fail(ErrorKind::Unsupported, "the server's own work may only load and commit to one table");
  }

  LoadedTable confined(const Identifier& name, LoadedTable table) const {
    table.io = services_.guard.confine(inner_.file_io(), name, *table.metadata);
    return table;
  }

  Services& services_;
  PointerCatalog& inner_;
};

}  // namespace

std::shared_ptr<CatalogBackend> guarded_catalog(Services& services) {
  return std::make_shared<GuardedCatalog>(services);
}

}  // namespace bergy::server
