#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/pointer_catalog.h"
#include "catalog/sql/database.h"

namespace bergy {

// One catalog's rows in the two tables of Java's JdbcCatalog, during one database transaction.
// Every SQL statement of the catalog is here.
class JdbcLayout {
 public:
  // `database` is null when it does not exist. That, or a lack of tables, reads as empty.
  JdbcLayout(Database* database, std::string_view catalog, bool is_complete);

  // Whether both tables are there, in schema V1.
  bool is_complete() const { return has_types_ && has_properties_; }
  void create_missing_tables();
  // Schema V1 has views, and V0 does not.
  bool is_v0() const { return has_entries_ && !has_types_; }
  void upgrade_to_v1();

  // Those that a row names. Their ancestors exist too.
  std::set<Namespace> named_namespaces() const;
  Properties properties(const Namespace& name) const;
  bool has_properties(const Namespace& name) const;
  // Keeps the namespace in being even without properties.
  void set_properties(const Namespace& name, const Properties& properties);
  void erase_namespace(const Namespace& name);

  // Locks its row, in a transaction that writes.
  std::optional<Pointer> find(const Identifier& name) const;
  // Sorted.
  std::vector<Identifier> list(const Namespace& name, EntryKind kind) const;
  std::map<Identifier, std::string> table_pointers() const;
  void insert(const Identifier& name, const Pointer& pointer);
  void move_pointer(const PointerSwap& swap);
  void rename(const Identifier& from, const Identifier& to);
  void erase(const Identifier& name);

 private:
  std::string_view type_column() const { return has_types_ ? "iceberg_type" : "NULL"; }

  Database* database_;
  std::string_view catalog_;
  bool has_entries_ = false;
  bool has_types_ = false;
  bool has_properties_ = false;
};

}  // namespace bergy
