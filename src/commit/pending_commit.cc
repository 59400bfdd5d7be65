#include "commit/pending_commit.h"

#include <algorithm>

namespace bergy {
namespace {

// A rival can make an update impossible and yet break no requirement, as by expiring the snapshot
// that a new tag is to name. The catalog then calls the commit invalid, and it is only late.
bool is_overtaken(CatalogBackend& catalog, const TableCommit& commit, int64_t now_ms) {
  std::optional<LoadedTable> latest;
  try {
    latest = catalog.load_table(commit.table);
    if (latest) apply_updates(latest->metadata.get(), commit.updates, now_ms);
    return false;
  } catch (const Error&) {
    return latest.has_value();
  }
}

bool is_lost_race(const Error& error, CatalogBackend& catalog, std::span<const TableCommit> commits,
                  int64_t now_ms) {
  if (error.kind() != ErrorKind::InvalidArgument) return error.kind() == ErrorKind::Conflict;
  return std::ranges::any_of(
      commits, [&](const TableCommit& commit) { return is_overtaken(catalog, commit, now_ms); });
}

}  // namespace

PendingCommit::PendingCommit(std::shared_ptr<CatalogBackend> catalog, Runtime runtime,
                             std::optional<Isolation> isolation)
    : catalog_(std::move(catalog)), runtime_(std::move(runtime)), isolation_(isolation) {}

PendingCommit::~PendingCommit() {
  if (may_have_committed_) return;
  while (!tables_.empty()) remove(tables_.begin()->first);
}

PendingTable& PendingCommit::add(const Identifier& name, LoadedTable start) {
  return tables_.try_emplace(name, name, std::move(start), runtime_, isolation_).first->second;
}

void PendingCommit::remove(const Identifier& name) {
  const auto found = tables_.find(name);
  found->second.staged_.used.clear();
  found->second.discard_unused();
  tables_.erase(found);
}

void PendingCommit::commit() {
  if (isolation_) {
    for (auto& [name, table] : tables_) table.check_files_remain();
  }
  std::optional<Backoff> backoff;
  while (true) {
    std::vector<TableCommit> commits;
    const PendingTable* first_changed = nullptr;
    for (const auto& [name, table] : tables_) {
      TableCommit commit = table.to_commit();
      if (first_changed == nullptr && !commit.updates.empty()) first_changed = &table;
      if (!commit.updates.empty() || !commit.requirements.empty()) {
        commits.push_back(std::move(commit));
      }
    }
    // Reads alone need no check: they were all of one instant.
    if (first_changed == nullptr) return;
    if (!backoff) backoff.emplace(first_changed->staged_.metadata->properties, runtime_);

    runtime_.cancellation->check();
    may_have_committed_ = true;
    std::vector<LoadedTable> results;
    try {
      results = catalog_->commit(commits);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::CommitUnknown) return recover_from_unknown(error);
      if (!is_lost_race(error, *catalog_, commits, runtime_.clock->now_ms())) {
        may_have_committed_ = false;
        throw;
      }
      if (recover_from_conflict(error, *backoff)) return;
      continue;
    }
    for (size_t i = 0; i < commits.size(); ++i) {
      tables_.at(commits[i].table).set_committed(std::move(results[i]));
    }
    for (auto& [name, table] : tables_) table.discard_unused();
    return;
  }
}

PendingCommit::Versions PendingCommit::load_all() {
  Versions versions;
  for (const auto& [name, table] : tables_) versions.push_back(catalog_->load_table(name));
  return versions;
}

bool PendingCommit::adopt_if_committed(const Versions& versions) {
  bool found = false;
  for (auto version = versions.begin(); const auto& [name, table] : tables_) {
    found = found || (*version && table.is_in(*(*version)->metadata));
    ++version;
  }
  if (!found) return false;
  if (tables_.size() > 1) check_none_was_left_out();
  for (auto version = versions.begin(); auto& [name, table] : tables_) {
    if (*version) table.latest_ = **version;
    ++version;
  }
  return true;
}

// A server may offer to change several tables at once, and then change them one by one.
void PendingCommit::check_none_was_left_out() {
  for (const auto& [name, table] : tables_) {
    if (!table.leaves_a_trace()) continue;
    std::optional<LoadedTable> now;
    try {
      now = catalog_->load_table(name);
    } catch (const Error& error) {
      fail(ErrorKind::CommitUnknown, "the commit reached some tables, and '{}' is out of reach: {}",
           to_string(name), error.message());
    }
    if (!now || table.is_in(*now->metadata)) continue;
    throw Error(ErrorKind::CommitUnknown,
                format_text("the commit is in some of its tables but not in '{}'", to_string(name)),
                {.hint = "No file was removed. Look at each table's history."});
  }
}

bool PendingCommit::recover_from_conflict(const Error& conflict, Backoff& backoff) {
  const bool may_retry = backoff.wait();
  // A transport that resends can make a commit conflict with its own first try.
  Versions versions;
  try {
    versions = load_all();
  } catch (const Error&) {
    recover_from_unknown(conflict);
    return true;
  }
  if (adopt_if_committed(versions)) return true;
  may_have_committed_ = false;

  runtime_.cancellation->check();
  for (auto version = versions.begin(); auto& [name, table] : tables_) {
    table.rebase(std::move(*version++));
  }
  if (may_retry) return false;
  throw Error(ErrorKind::Conflict,
              format_text("gave up after {} {}: {}", backoff.tries(),
                          backoff.tries() == 1 ? "try" : "tries", conflict.message()),
              {.table = conflict.context().table,
               .hint = "Nothing was committed. Run it again, or raise the table's "
                       "commit.retry.num-retries or commit.retry.total-timeout-ms."});
}

void PendingCommit::recover_from_unknown(const Error& unknown) {
  constexpr int kLooks = 3;
  std::string last_look = "it is not there yet";
  for (int look = 0; look < kLooks; ++look) {
    runtime_.clock->sleep(std::chrono::milliseconds(100 * look));
    try {
      if (adopt_if_committed(load_all())) return;
    } catch (const Error& error) {
      last_look = "looking for it failed: " + error.message();
    }
  }
  constexpr std::string_view kLead = "the commit may or may not have happened: ";
  throw Error(ErrorKind::CommitUnknown,
              format_text("{}{}; {}", unknown.message().starts_with(kLead) ? "" : kLead,
                          unknown.message(), last_look),
              {.table = unknown.context().table,
               .hint = "No file was removed. Look at the table's history before you run it "
                       "again, or rows may be added twice."});
}

}  // namespace bergy
