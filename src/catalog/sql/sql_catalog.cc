#include "catalog/sql/sql_catalog.h"

#include <algorithm>

#include "base/plural.h"
#include "catalog/sql/jdbc_layout.h"
#include "io/location.h"

namespace bergy {
namespace {

using Access = Database::Access;

constexpr size_t kMostPointersKept = 10'000;

bool wants_v1(const Properties& properties) {
  const std::string version = to_upper(text_property(properties, "jdbc.schema-version", "V0"));
  if (version != "V0" && version != "V1") {
    fail(ErrorKind::Usage, "'jdbc.schema-version' must be V0 or V1, not '{}'", version);
  }
  return version == "V1";
}

bool lies_in(const Namespace& name, const Namespace& ancestor) {
  return name.size() >= ancestor.size() &&
         std::equal(ancestor.begin(), ancestor.end(), name.begin());
}

// Rolls back unless it was committed.
class OpenTransaction {
 public:
  OpenTransaction(Database& database, Access access)
      : database_(database.begin(access) ? &database : nullptr) {}
  OpenTransaction(const OpenTransaction&) = delete;
  OpenTransaction& operator=(const OpenTransaction&) = delete;
  ~OpenTransaction() {
    if (database_ != nullptr) database_->rollback();
  }

  Database* database() const { return database_; }
  void commit() {
    if (database_ != nullptr) database_->commit();
    database_ = nullptr;
  }

 private:
  Database* database_;
};

}  // namespace

// The catalog's rows, with the rules that hold among them.
class SqlCatalog::Transaction {
 public:
  Transaction(SqlCatalog& catalog, Access access)
      : database_(catalog.databases_.lease()),
        open_(*database_, access),
        rows_(open_.database(), catalog.name_, catalog.is_complete_),
        may_upgrade_(catalog.may_upgrade_) {
    // Asking costs a server two round trips, and a SQLite file may be replaced.
    if (!database_->is_file() && rows_.is_complete()) catalog.is_complete_ = true;
    if (access == Access::Read || open_.database() == nullptr) return;
    rows_.create_missing_tables();
    if (rows_.is_v0() && may_upgrade_) rows_.upgrade_to_v1();
  }

  JdbcLayout& rows() { return rows_; }
  void commit() { open_.commit(); }

  bool has_namespace(const Namespace& name) const {
    return name.empty() ||
           std::ranges::any_of(rows_.named_namespaces(),
                               [&](const Namespace& named) { return lies_in(named, name); });
  }

  void require_namespace(const Namespace& name) const {
    if (!has_namespace(name)) throw no_such_namespace_in_catalog(name);
  }

  std::vector<Namespace> children(const Namespace& parent) const {
    std::set<Namespace> found;
    for (Namespace name : rows_.named_namespaces()) {
      if (name.size() == parent.size() || !lies_in(name, parent)) continue;
      name.resize(parent.size() + 1);
      found.insert(std::move(name));
    }
    return {found.begin(), found.end()};
  }

  void require_entry(EntryKind kind, const Identifier& name) const {
    require_support(kind);
    const std::optional<Pointer> pointer = rows_.find(name);
    if (!pointer || pointer->kind != kind) throw no_such_entry(kind, name);
  }

  void require_free(EntryKind kind, const Identifier& name) const {
    require_support(kind);
    check_name(name.name);
    if (name.levels.empty()) {
      fail(ErrorKind::InvalidArgument, "the {} '{}' needs a namespace", to_string(kind), name.name);
    }
    if (const std::optional<Pointer> taken = rows_.find(name)) throw name_taken(taken->kind, name);
    require_namespace(name.levels);
  }

 private:
  void require_support(EntryKind kind) const {
    if (kind == EntryKind::View && rows_.is_v0() && !may_upgrade_) {
      throw Error(ErrorKind::Unsupported, "this catalog has JDBC schema V0, which holds no views",
                  {.hint = "Set jdbc.schema-version=V1 to add the column that they need."});
    }
  }

  Pool<Database>::Lease database_;
  OpenTransaction open_;
  JdbcLayout rows_;
  bool may_upgrade_;
};

SqlCatalog::SqlCatalog(const BackendOptions& options, size_t connections,
                       std::function<std::unique_ptr<Database>()> connect)
    : PointerCatalog(options),
      name_(options.name),
      warehouse_(text_property(options.properties, "warehouse")),
      may_upgrade_(wants_v1(options.properties)),
      databases_(connections, std::move(connect)) {
  // A URI that is malformed is refused now.
  databases_.lease();
  if (!warehouse_.empty()) warehouse_ = absolute_location(warehouse_);
}

void SqlCatalog::create_namespace(const Namespace& name, const Properties& properties) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "a namespace needs a name");
  std::ranges::for_each(name, check_name);
  check_properties(properties);
  Transaction transaction(*this, Access::Create);
  // The database may take it for another, as MySQL does by default for one in other letter case.
  if (transaction.has_namespace(name) || transaction.rows().has_properties(name)) {
    throw namespace_taken(name);
  }
  transaction.rows().set_properties(name, properties);
  transaction.commit();
}

void SqlCatalog::drop_namespace(const Namespace& name) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root cannot be dropped");
  Transaction transaction(*this, Access::Write);
  transaction.require_namespace(name);
  const auto refuse_unless_empty = [&](const auto& contents, std::string_view what) {
    if (contents.empty()) return;
    fail(ErrorKind::NotEmpty, "the namespace '{}' is not empty: it holds {}", to_dotted_name(name),
         count_of(contents.size(), what));
  };
  refuse_unless_empty(transaction.rows().list(name, EntryKind::Table), "table");
  refuse_unless_empty(transaction.rows().list(name, EntryKind::View), "view");
  refuse_unless_empty(transaction.children(name), "namespace");
  transaction.rows().erase_namespace(name);
  transaction.commit();
}

bool SqlCatalog::namespace_exists(const Namespace& name) {
  return Transaction(*this, Access::Read).has_namespace(name);
}

std::vector<Namespace> SqlCatalog::list_namespaces(const Namespace& parent) {
  const Transaction transaction(*this, Access::Read);
  transaction.require_namespace(parent);
  return transaction.children(parent);
}

Properties SqlCatalog::namespace_properties(const Namespace& name) {
  Transaction transaction(*this, Access::Read);
  transaction.require_namespace(name);
  return transaction.rows().properties(name);
}

void SqlCatalog::update_namespace_properties(const Namespace& name, const Properties& set,
                                             const std::vector<std::string>& remove) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root has no properties");
  Transaction transaction(*this, Access::Write);
  transaction.require_namespace(name);
  transaction.rows().set_properties(name,
                                    changed(transaction.rows().properties(name), set, remove));
  transaction.commit();
}

std::vector<Identifier> SqlCatalog::list_tables(const Namespace& name) {
  return list(EntryKind::Table, name);
}

void SqlCatalog::rename_table(const Identifier& from, const Identifier& to) {
  rename(EntryKind::Table, from, to);
}

void SqlCatalog::drop_table(const Identifier& table) { drop(EntryKind::Table, table); }

std::string SqlCatalog::default_location(const Identifier& name, const std::string& uuid) {
  const Properties properties = Transaction(*this, Access::Read).rows().properties(name.levels);
  return unique_location(text_property(properties, "location"), warehouse_, name, uuid);
}

std::vector<Identifier> SqlCatalog::list_views(const Namespace& name) {
  return list(EntryKind::View, name);
}

void SqlCatalog::rename_view(const Identifier& from, const Identifier& to) {
  rename(EntryKind::View, from, to);
}

void SqlCatalog::drop_view(const Identifier& view) { drop(EntryKind::View, view); }

std::optional<Pointer> SqlCatalog::find_pointer(const Identifier& name) {
  std::optional<int64_t> mark;
  {
    const std::scoped_lock lock(mutex_);
    mark = change_mark();
    if (mark != found_at_ || found_.size() >= kMostPointersKept) found_.clear();
    found_at_ = mark;
    if (const auto known = found_.find(name); known != found_.end()) return known->second;
  }
  std::optional<Pointer> pointer = Transaction(*this, Access::Read).rows().find(name);
  if (pointer && pointer->metadata_location.empty()) {
    fail(ErrorKind::Corrupt, "the catalog has no metadata location for '{}'", to_string(name));
  }
  // It was read after the mark, so it holds for as long as the mark does.
  const std::scoped_lock lock(mutex_);
  if (pointer && mark && mark == found_at_) found_.emplace(name, *pointer);
  return pointer;
}

// A mark is one connection's.
std::optional<int64_t> SqlCatalog::change_mark() {
  return databases_.most() == 1 ? databases_.lease()->change_mark() : std::nullopt;
}

std::map<Identifier, std::string> SqlCatalog::table_pointers() {
  return Transaction(*this, Access::Read).rows().table_pointers();
}

void SqlCatalog::check_creatable(const Identifier& name, EntryKind kind) {
  Transaction(*this, Access::Read).require_free(kind, name);
}

void SqlCatalog::swap_pointers(std::span<const PointerSwap> swaps) {
  // A name that is free has no row to lock.
  const bool has_rows = std::ranges::none_of(swaps, &std::string::empty, &PointerSwap::from);
  Transaction transaction(
      *this, has_rows && (is_complete_ || !may_upgrade_) ? Access::Swap : Access::Write);
  for (const PointerSwap& swap : swaps) {
    if (swap.from.empty() && !swap.to.empty()) {
      transaction.require_free(swap.kind, swap.name);
      transaction.rows().insert(swap.name, {swap.kind, swap.to});
      continue;
    }
    if (transaction.rows().find(swap.name).value_or(Pointer()).metadata_location != swap.from) {
      throw lost_swap(swap.name);
    }
    if (swap.to == swap.from) continue;
    swap.to.empty() ? transaction.rows().erase(swap.name) : transaction.rows().move_pointer(swap);
  }
  transaction.commit();
}

std::vector<Identifier> SqlCatalog::list(EntryKind kind, const Namespace& name) {
  Transaction transaction(*this, Access::Read);
  transaction.require_namespace(name);
  return transaction.rows().list(name, kind);
}

void SqlCatalog::rename(EntryKind kind, const Identifier& from, const Identifier& to) {
  Transaction transaction(*this, Access::Write);
  transaction.require_entry(kind, from);
  if (from == to) return;
  transaction.require_free(kind, to);
  transaction.rows().rename(from, to);
  transaction.commit();
}

void SqlCatalog::drop(EntryKind kind, const Identifier& name) {
  Transaction transaction(*this, Access::Write);
  transaction.require_entry(kind, name);
  transaction.rows().erase(name);
  transaction.commit();
}

}  // namespace bergy
