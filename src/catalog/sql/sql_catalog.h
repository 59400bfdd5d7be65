#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/pointer_catalog.h"
#include "catalog/pool.h"
#include "catalog/sql/database.h"

namespace bergy {

// A catalog in a SQL database, which Java's JdbcCatalog and PyIceberg's SqlCatalog can share. Each
// call is one database transaction.
class SqlCatalog final : public PointerCatalog {
 public:
  SqlCatalog(const BackendOptions& options, size_t connections,
             std::function<std::unique_ptr<Database>()> connect);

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
  std::string default_location(const Identifier& name, const std::string& uuid) override;

  std::vector<Identifier> list_views(const Namespace& name) override;
  void rename_view(const Identifier& from, const Identifier& to) override;
  void drop_view(const Identifier& view) override;

 private:
  class Transaction;

  std::optional<Pointer> find_pointer(const Identifier& name) override;
  std::map<Identifier, std::string> table_pointers() override;
  void check_creatable(const Identifier& name, EntryKind kind) override;
  void swap_pointers(std::span<const PointerSwap> swaps) override;

  std::vector<Identifier> list(EntryKind kind, const Namespace& name);
  void rename(EntryKind kind, const Identifier& from, const Identifier& to);
  void drop(EntryKind kind, const Identifier& name);

  std::optional<int64_t> change_mark();

  std::string name_;
  std::string warehouse_;
  bool may_upgrade_;
  Pool<Database> databases_;
  // Whether a server's database has been seen with both tables in schema V1, which then lasts.
  std::atomic<bool> is_complete_ = false;
  std::mutex mutex_;
  // Pointers that are good while the database's change mark is `found_at_`.
  std::map<Identifier, Pointer> found_;
  std::optional<int64_t> found_at_;
};

}  // namespace bergy
