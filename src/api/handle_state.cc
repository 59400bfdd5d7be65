#include "api/handle_state.h"

namespace bergy {
namespace {

std::shared_ptr<OpenTransaction> require_open(std::shared_ptr<OpenTransaction> transaction) {
  if (transaction) return transaction;
  throw Error(ErrorKind::InvalidArgument, "the transaction has ended",
              {.hint = "Begin another, or get the table from the catalog again."});
}

LoadedTable staged_version(const PendingTable& table) {
  LoadedTable version = table.latest();
  version.metadata = table.context().metadata;
  return version;
}

}  // namespace

LoadedTable Table::State::version() const {
  const std::scoped_lock lock(mutex);
  return loaded;
}

void Table::State::set_version(LoadedTable version) {
  const std::scoped_lock lock(mutex);
  loaded = std::move(version);
}

TableContext Table::State::context() const {
  LoadedTable current = version();
  return {std::move(current.metadata), std::move(current.io), runtime};
}

std::shared_ptr<OpenTransaction> Table::State::open_transaction() const {
  return pending != nullptr ? require_open(transaction.lock()) : nullptr;
}

void Table::State::record_read(const std::string& branch, const Filter& filter) const {
  if (const auto open = open_transaction()) pending->record_read(branch, filter);
}

void Table::State::change(Since since, const std::function<void(PendingTable&)>& work) {
  if (!backend) {
    throw Error(ErrorKind::Unsupported, "a table that was opened by its location is read-only",
                {.hint = "Register it in a catalog to change it."});
  }
  with_context({.table = to_string(name)}, [&] {
    if (const auto open = open_transaction()) {
      const std::scoped_lock lock(open->change_mutex);
      pending->atomically([&] { work(*pending); });
      set_version(staged_version(*pending));
      return;
    }
    PendingCommit commit(backend, runtime);
    LoadedTable start = version();
    if (since == Since::Latest)
      start = same_table(name, *start.metadata, backend->load_table(name));
    PendingTable& table = commit.add(name, std::move(start));
    work(table);
    commit.commit();
    set_version(table.latest());
  });
}

WriteResult Table::State::write(Since since,
                                const std::function<WriteResult(PendingTable&)>& work) {
  WriteResult result;
  change(since, [&](PendingTable& table) { result = work(table); });
  if (result.snapshot) {
    if (auto committed = version().metadata->find_snapshot(result.snapshot->id)) {
      result.snapshot = std::move(committed);
    }
  }
  return result;
}

std::shared_ptr<OpenTransaction> Catalog::State::open_transaction() {
  const std::scoped_lock lock(mutex);
  return is_transaction ? require_open(transaction) : nullptr;
}

std::shared_ptr<OpenTransaction> Catalog::State::end_transaction() {
  const std::scoped_lock lock(mutex);
  return require_open(std::exchange(transaction, nullptr));
}

CatalogBackend& Catalog::State::outside_transaction(std::string_view change) const {
  if (!is_transaction) return *backend;
  throw Error(ErrorKind::Unsupported, format_text("a transaction cannot {}", change),
              {.hint = "Do it before or after the transaction."});
}

std::shared_ptr<Table::State> Catalog::State::new_handle(const Identifier& table,
                                                         LoadedTable version) const {
  auto handle = std::make_shared<Table::State>(table, backend, runtime);
  handle->loaded = std::move(version);
  return handle;
}

std::shared_ptr<Table::State> Catalog::State::create(
    const Identifier& table, std::shared_ptr<FileIO> io,
    const std::function<void(PendingTable&)>& work) {
  const auto stage = [&](PendingTable& pending) {
    with_context({.table = to_string(table)}, [&] { work(pending); });
  };
  const LoadedTable absent{.io = std::move(io)};
  const auto open = open_transaction();
  if (!open) {
    PendingCommit commit(backend, runtime);
    PendingTable& pending = commit.add(table, absent);
    stage(pending);
    commit.commit();
    return new_handle(table, pending.latest());
  }

  const std::scoped_lock changing(open->change_mutex);
  std::unique_lock tables(open->tables_mutex);
  if (open->handles.contains(table)) {
    fail(ErrorKind::AlreadyExists, "table '{}' already exists", to_string(table));
  }
  PendingTable& pending = open->commit.add(table, absent);
  tables.unlock();
  try {
    stage(pending);
  } catch (...) {
    tables.lock();
    open->commit.remove(table);
    throw;
  }
  const auto handle = new_handle(table, staged_version(pending));
  handle->pending = &pending;
  handle->transaction = open;
  tables.lock();
  return open->handles[table] = handle;
}

}  // namespace bergy
