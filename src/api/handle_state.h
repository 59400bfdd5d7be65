#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "bergy/catalog.h"
#include "catalog/transaction_view.h"
#include "commit/pending_commit.h"
#include "table/bound_scan.h"

// What lies behind the public handles.
namespace bergy {

struct OpenTransaction {
  OpenTransaction(const std::shared_ptr<CatalogBackend>& backend, const Runtime& runtime,
                  Isolation isolation)
      : pinned(view_for_transaction(*backend)), commit(backend, runtime, isolation) {}

  PinnedTables pinned;
  // Held through each change. A change may read the transaction's tables from other threads, so
  // reading never takes it.
  std::recursive_mutex change_mutex;
  // Guards `handles` and the set of tables in `commit`.
  std::mutex tables_mutex;
  PendingCommit commit;
  std::map<Identifier, std::shared_ptr<Table::State>> handles;
};

// The version that a change is worked out on, from which rivals count.
enum class Since : uint8_t { Latest, Handle };

struct Table::State {
  Identifier name;
  std::shared_ptr<CatalogBackend> backend;  // Null for a table that was opened by its location.
  Runtime runtime;
  // Set for a handle of a transaction, which owns it.
  PendingTable* pending = nullptr;
  std::weak_ptr<OpenTransaction> transaction;

  static State& of(const Table& table) { return *table.state_; }

  LoadedTable version() const;
  void set_version(LoadedTable version);
  TableContext context() const;
  // Null outside a transaction. Throws once it has ended.
  std::shared_ptr<OpenTransaction> open_transaction() const;
  void record_read(const std::string& branch, const Filter& filter) const;

  // Lets `work` stage a change, and commits it unless a transaction is to.
  void change(Since since, const std::function<void(PendingTable&)>& work);
  // The same for a write, whose snapshot a retry makes anew.
  WriteResult write(Since since, const std::function<WriteResult(PendingTable&)>& work);

  mutable std::mutex mutex;
  LoadedTable loaded;
};

struct Scan::State {
  std::shared_ptr<const Table::State> table;
  BoundScan bound;

  static const State& of(const Scan& scan) { return *scan.state_; }
};

struct Catalog::State {
  std::string name;
  std::shared_ptr<CatalogBackend> backend;
  Runtime runtime;
  bool is_transaction = false;

  static State& of(const Catalog& catalog) { return *catalog.state_; }

  // Null outside a transaction. Throws once it has ended.
  std::shared_ptr<OpenTransaction> open_transaction();
  // Ends the transaction, and hands over what it staged.
  std::shared_ptr<OpenTransaction> end_transaction();
  // The backend, for a change that no transaction can hold.
  CatalogBackend& outside_transaction(std::string_view change) const;

  std::shared_ptr<Table::State> new_handle(const Identifier& table, LoadedTable version) const;
  // Lets `work` stage a new table, and commits it unless a transaction is to.
  std::shared_ptr<Table::State> create(const Identifier& table, std::shared_ptr<FileIO> io,
                                       const std::function<void(PendingTable&)>& work);
  // `rows` may be null.
  std::shared_ptr<Table::State> create_new(const Identifier& name,
                                           const TableDefinition& definition,
                                           const BatchReader& rows);

  std::mutex mutex;
  std::shared_ptr<OpenTransaction> transaction;
};

}  // namespace bergy
