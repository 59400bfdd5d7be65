#include "server/committer.h"

#include <algorithm>
#include <exception>
#include <set>

#include "base/overloaded.h"
#include "commit/append_rebase.h"
#include "io/write_behind.h"
#include "server/refusal.h"

namespace bergy::server {
namespace {

std::string_view breach_of(const TableRequirement& requirement) {
  using namespace require;
  return std::visit(Overloaded{
                        [](Absent) { return "table already exists"; },
                        [](const Uuid&) { return "UUID does not match"; },
                        [](const Ref&) { return "branch or tag has changed"; },
                        [](LastColumnId) { return "last assigned field id changed"; },
                        [](CurrentSchemaId) { return "current schema changed"; },
                        [](LastPartitionId) { return "last assigned partition id changed"; },
                        [](DefaultSpecId) { return "default partition spec changed"; },
                        [](DefaultSortOrderId) { return "default sort order changed"; },
                    },
                    requirement);
}

void check(const TableCommit& commit, const TableMetadata* base) {
  if (base == nullptr && !requires_absence(commit)) throw no_such(EntryKind::Table, commit.table);
  for (const TableRequirement& requirement : commit.requirements) {
    try {
      check_requirements(base, {&requirement, 1});
    } catch (const Error& error) {
      fail(ErrorKind::Conflict, "Requirement failed: {}: {} (table '{}')", breach_of(requirement),
           error.message(), to_string(commit.table));
    }
  }
}

}  // namespace

void until_swapped(const Runtime& runtime, const std::function<bool()>& attempt) {
  constexpr int64_t kPatienceMs = 60'000;
  constexpr uint64_t kLongestPauseMs = 50;
  const int64_t start_ms = runtime.clock->now_ms();
  for (uint64_t tries = 1; !attempt(); ++tries) {
    if (runtime.clock->now_ms() - start_ms > kPatienceMs) {
      fail(ErrorKind::Conflict, "other commits came first {} times in a row", tries);
    }
    const uint64_t pause_ms = runtime.random->next() % std::min(tries * 2, kLongestPauseMs);
    runtime.clock->sleep(std::chrono::milliseconds(pause_ms));
  }
}

struct Committer::Waiter {
  const TableCommit& commit;
  AppendRebase rebase{commit};
  bool was_rebased = false;
  LoadedTable result;
  std::exception_ptr error;
  bool is_done = false;
};

// Guarded by the committer's mutex.
struct Committer::Queue {
  std::condition_variable turn_ended;
  bool is_busy = false;
  // They go first, or a busy table would starve them.
  int waiting_transactions = 0;
  std::vector<Waiter*> waiting;
};

// A transaction's hold on a table's queue.
class Committer::Turn {
 public:
  Turn(Committer& committer, const Identifier& table) : mutex_(committer.mutex_) {
    std::unique_lock lock(mutex_);
    queue_ = committer.queue_of(table);
    ++queue_->waiting_transactions;
    queue_->turn_ended.wait(lock, [&] { return !queue_->is_busy; });
    --queue_->waiting_transactions;
    queue_->is_busy = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(mutex_);
    queue_->is_busy = false;
    queue_->turn_ended.notify_all();
  }

 private:
  std::mutex& mutex_;
  std::shared_ptr<Queue> queue_;
};

Committer::Committer(PointerCatalog& catalog, Guard& guard, Metrics& metrics, Runtime runtime)
    : catalog_(catalog), guard_(guard), metrics_(metrics), runtime_(std::move(runtime)) {}

std::shared_ptr<Committer::Queue> Committer::queue_of(const Identifier& table) {
  std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Queue> queue = queues_[table].lock();
  if (!queue) queues_[table] = queue = std::make_shared<Queue>();
  return queue;
}

LoadedTable Committer::commit(const TableCommit& commit) {
  Waiter own{commit};
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Queue> queue = queue_of(commit.table);
  if (queue->is_busy) {
    lock.unlock();
    const LoadedTable table = load(commit.table);
    if (table.metadata) own.rebase.prepare({table.metadata, table.io, runtime_});
    lock.lock();
  }
  queue->waiting.push_back(&own);
  queue->turn_ended.wait(
      lock, [&] { return own.is_done || (!queue->is_busy && queue->waiting_transactions == 0); });
  if (!own.is_done) {
    const std::vector<Waiter*> batch = std::exchange(queue->waiting, {});
    queue->is_busy = true;
    lock.unlock();
    settle(batch);
    lock.lock();
    for (Waiter* waiter : batch) waiter->is_done = true;
    queue->is_busy = false;
    queue->turn_ended.notify_all();
  }
  if (own.error) std::rethrow_exception(own.error);
  ++metrics_.commits;
  if (own.was_rebased) ++metrics_.commits_rebased;
  return std::move(own.result);
}

void Committer::settle(std::span<Waiter* const> batch) noexcept {
  std::exception_ptr failure;
  try {
    return until_swapped(runtime_, [&] { return try_batch(batch); });
  } catch (const Error& error) {
    failure = std::current_exception();
    // Nothing changed, and one commit may be to blame, as by naming a place that cannot be written.
    if (batch.size() > 1 && error.kind() != ErrorKind::CommitUnknown &&
        error.kind() != ErrorKind::Conflict) {
      for (Waiter* const& waiter : batch) settle({&waiter, 1});
      return;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  for (Waiter* waiter : batch) {
    if (!waiter->error) waiter->error = failure;
  }
}

// False when a rival swapped first.
bool Committer::try_batch(std::span<Waiter* const> batch) {
  for (Waiter* waiter : batch) waiter->error = nullptr;
  const Identifier& name = batch.front()->commit.table;
  const LoadedTable base = load(name);
  LoadedTable table = base;
  std::shared_ptr<TableMetadata> next;
  const auto lists = std::make_shared<WriteBehind>(catalog_.file_io(), runtime_);
  std::vector<std::string> written;
  for (Waiter* waiter : batch) {
    try {
      if (auto stepped = step(*waiter, table, lists, written)) {
        table.metadata_location.clear();
        table.metadata = next = std::move(stepped);
      }
    } catch (const Error&) {
      waiter->error = std::current_exception();
    }
  }
  if (next) {
    std::vector<TableChange> changes;
    changes.push_back({name, base, std::move(*next)});
    std::optional<std::vector<LoadedTable>> swapped;
    try {
      lists->finish();
      swapped = swap(std::move(changes));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::CommitUnknown) lists->discard(written);
      throw;
    }
    if (!swapped) {
      lists->discard(written);
      return false;
    }
    table = std::move(swapped->front());
  }
  for (Waiter* waiter : batch) waiter->result = table;
  return true;
}

// Null for a commit that changes nothing.
std::shared_ptr<TableMetadata> Committer::step(Waiter& waiter, const LoadedTable& current,
                                               const std::shared_ptr<FileIO>& io,
                                               std::vector<std::string>& written) {
  const TableMetadata* base = current.metadata.get();
  if (base != nullptr && waiter.commit.updates.empty()) {
    check(waiter.commit, base);
    return nullptr;
  }
  std::optional<AppendRebase::Rebased> rebased;
  if (base != nullptr) {
    rebased = waiter.rebase.onto(
        {current.metadata, guard_.confine(io, waiter.commit.table, *base), runtime_});
  }
  waiter.was_rebased = rebased.has_value();
  if (!rebased) return std::make_shared<TableMetadata>(apply(waiter.commit, current));
  try {
    auto next = std::make_shared<TableMetadata>(apply(rebased->commit, current));
    written.push_back(rebased->manifest_list);
    return next;
  } catch (const Error&) {
    io->discard({&rebased->manifest_list, 1});
    throw;
  }
}

void Committer::commit_together(std::span<const TableCommit> commits) {
  std::set<Identifier> names;
  for (const TableCommit& commit : commits) names.insert(commit.table);
  // In name order, so that two transactions cannot wait for each other.
  std::vector<std::unique_ptr<Turn>> turns;
  for (const Identifier& name : names) turns.push_back(std::make_unique<Turn>(*this, name));

  until_swapped(runtime_, [&] {
    std::vector<TableChange> changes;
    for (const TableCommit& commit : commits) {
      TableChange& change = changes.emplace_back(commit.table, load(commit.table));
      if (commit.updates.empty()) {
        check(commit, change.base.metadata.get());
      } else {
        change.next = apply(commit, change.base);
      }
    }
    return swap(std::move(changes)).has_value();
  });
  ++metrics_.commits;
}

TableMetadata Committer::apply(const TableCommit& commit, const LoadedTable& current) {
  const TableMetadata* base = current.metadata.get();
  check(commit, base);
  check_exact_base(commit, current);
  if (base == nullptr && !catalog_.namespace_exists(commit.table.levels)) {
    throw no_such_namespace(commit.table.levels);
  }
  if (base == nullptr &&
      catalog_.find_pointer(commit.table).value_or(Pointer()).kind == EntryKind::View) {
    throw already_exists("View with same name already exists: " + plain_name(commit.table));
  }
  if (base == nullptr) catalog_.check_creatable(commit.table, EntryKind::Table);
  TableMetadata next = apply_commit(base, commit, runtime_.clock->now_ms());
  check_new_locations(base, next);
  guard_.vet_table(commit.table, base, next);
  return next;
}

// Without metadata when there is no such table.
LoadedTable Committer::load(const Identifier& name) {
  std::optional<LoadedTable> table = catalog_.load_table(name);
  if (!table) return {.io = catalog_.file_io()};
  table->io = guard_.confine(table->io, name, *table->metadata);
  return *std::move(table);
}

// Nothing when a rival swapped first.
std::optional<std::vector<LoadedTable>> Committer::swap(std::vector<TableChange> changes) {
  try {
    std::vector<LoadedTable> tables = catalog_.replace_tables(std::move(changes));
    ++metrics_.metadata_writes;
    return tables;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Conflict) throw;
    ++metrics_.swaps_lost;
    return std::nullopt;
  }
}

}  // namespace bergy::server
