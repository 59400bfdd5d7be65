#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/pointer_catalog.h"

namespace bergy {

inline constexpr std::string_view kTableTypeParameter = "table_type";
inline constexpr std::string_view kLocationParameter = "metadata_location";
inline constexpr std::string_view kPreviousLocationParameter = "previous_metadata_location";

// Nothing for the parameters of a table that is not Iceberg's.
std::optional<Pointer> pointer_in(const Properties& parameters);
// Points the parameters at `swap.to`, and keeps all others.
void move_pointer(Properties& parameters, const PointerSwap& swap);

// What Hive and Glue share: databases of one level, whose tables may be of any format, and keep an
// Iceberg pointer among their parameters. Both fold names to lower case.
class MetastoreCatalog : public PointerCatalog {
 public:
  CatalogAbilities abilities() final { return kOneTableAtATime; }

  void create_namespace(const Namespace& name, const Properties& properties) final;
  void drop_namespace(const Namespace& name) final;
  bool namespace_exists(const Namespace& name) final;
  std::vector<Namespace> list_namespaces(const Namespace& parent) final;
  Properties namespace_properties(const Namespace& name) final;
  void update_namespace_properties(const Namespace& name, const Properties& set,
                                   const std::vector<std::string>& remove) final;

  std::vector<Identifier> list_tables(const Namespace& name) final;
  void rename_table(const Identifier& from, const Identifier& to) final;
  void drop_table(const Identifier& table) final;
  std::string default_location(const Identifier& name, const std::string& uuid) final;

  std::vector<Identifier> list_views(const Namespace& name) final;
  void rename_view(const Identifier& from, const Identifier& to) final;
  void drop_view(const Identifier& view) final;

  std::optional<Pointer> find_pointer(const Identifier& name) final;

 protected:
  explicit MetastoreCatalog(const BackendOptions& options);

  // Throws unless the name is one that the metastore could have, in a database that it has.
  void check_creatable(const Identifier& name, EntryKind kind) override;
  static bool is_valid(const Identifier& name);

  // A database's properties include its "location" and "comment".
  virtual std::optional<Properties> read_database(const std::string& name) = 0;
  virtual std::vector<std::string> database_names() = 0;
  virtual void create_database(const std::string& name, const Properties& properties) = 0;
  virtual void alter_database(const std::string& name, const Properties& properties) = 0;
  virtual void drop_database(const std::string& name) = 0;

  virtual std::optional<Properties> read_parameters(const Identifier& name) = 0;
  // By the names of all its tables.
  virtual std::map<std::string, Properties> parameters_in(const std::string& database) = 0;
  // As `swap_pointers`, for one that changes something.
  virtual void swap_pointer(const PointerSwap& swap) = 0;
  virtual void rename_entry(const Identifier& from, const Identifier& to) = 0;
  // Deletes no file.
  virtual void drop_entry(const Identifier& name) = 0;

 private:
  void swap_pointers(std::span<const PointerSwap> swaps) final;
  void require_entry(EntryKind kind, const Identifier& name);
  std::vector<Identifier> list(EntryKind kind, const Namespace& name);

  std::string warehouse_;
};

}  // namespace bergy
