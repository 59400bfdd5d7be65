#pragma once

#include "catalog/catalog_refs.h"
#include "catalog/nessie/nessie_client.h"
#include "catalog/pointer_catalog.h"

namespace bergy {

// Iceberg tables and views on one branch or tag of a Nessie repository, as Java's NessieCatalog
// keeps them. The name "table@ref", "table@ref#hash" or "table#hash" reaches another.
class NessieCatalog final : public PointerCatalog, public CatalogRefs {
 public:
  explicit NessieCatalog(const BackendOptions& options);

  void create_namespace(const Namespace& name, const Properties& properties) override;
  void drop_namespace(const Namespace& name) override;
  bool namespace_exists(const Namespace& name) override;
  std::vector<Namespace> list_namespaces(const Namespace& parent) override;
  Properties namespace_properties(const Namespace& name) override;
  void update_namespace_properties(const Namespace& name, const Properties& set,
                                   const std::vector<std::string>& remove) override;

  std::vector<Identifier> list_tables(const Namespace& name) override;
  void rename_table(const Identifier& from, const Identifier& to) override;
  void drop_table(const Identifier& table) override;
  // Deletes no file, since other branches and earlier commits may need them all.
  bool purge_table(const Identifier& table) override;
  std::string default_location(const Identifier& name, const std::string& uuid) override;

  std::vector<Identifier> list_views(const Namespace& name) override;
  void rename_view(const Identifier& from, const Identifier& to) override;
  void drop_view(const Identifier& view) override;

  std::optional<Pointer> find_pointer(const Identifier& name) override;

  std::vector<CatalogRef> list_refs() override { return client_.list_refs(); }
  CatalogRef create_ref(const std::string& name, RefKind kind, const std::string& from) override;
  void drop_ref(const std::string& name, RefKind kind) override;
  CatalogRef merge(const std::string& from, const std::string& into) override;

 private:
  struct Place {
    std::string ref;
    nessie::Key key;
  };

  std::map<Identifier, std::string> table_pointers() override;
  bool is_pinned(const Identifier& name) override { return place_of(name).ref == ref_; }
  Properties fixed_properties() const override;
  void check_creatable(const Identifier& name, EntryKind kind) override;
  void swap_pointers(std::span<const PointerSwap> swaps) override;

  Place place_of(const Identifier& name) const;
  // With the names' namespaces. They must be on one ref.
  nessie::Tree read(std::span<const Identifier> names);
  void require_free(const nessie::Tree& tree, const Identifier& name) const;
  const nessie::Content& require_entry(const nessie::Tree& tree, EntryKind kind,
                                       const Identifier& name) const;
  nessie::Tree read_namespace(const Namespace& name);
  std::vector<nessie::Key> children(const Namespace& parent, std::string_view type);
  std::string content_of(const PointerSwap& swap, const nessie::Content* old);
  void rename(EntryKind kind, const Identifier& from, const Identifier& to);
  void drop(EntryKind kind, const Identifier& name);
  void commit_to(const std::string& ref, const nessie::Tree& base, const std::string& message,
                 const std::vector<nessie::Change>& operations);

  nessie::Client client_;
  std::string ref_;
  std::string warehouse_;
};

}  // namespace bergy
