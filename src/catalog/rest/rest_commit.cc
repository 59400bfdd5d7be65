#include <algorithm>
#include <set>

#include "catalog/pointer_catalog.h"
#include "catalog/rest/commit_trace.h"
#include "catalog/rest/endpoints.h"
#include "catalog/rest/extensions.h"
#include "catalog/rest/remote_table.h"
#include "catalog/rest/request_bodies.h"
#include "catalog/rest/rest_catalog.h"

namespace bergy {
namespace {

using rest::Call;
using rest::has_snapshot_of;

std::vector<int64_t> added_snapshots(const TableCommit& commit) {
  std::vector<int64_t> ids;
  for (const TableUpdate& update : commit.updates) {
    if (const auto* added = std::get_if<update::AddSnapshot>(&update)) {
      ids.push_back(added->snapshot->id);
    }
  }
  return ids;
}

// Leaves out each `Add` of something in `existing`, and has the `Set` after it give that one's id.
template <typename Add, typename Set, typename Item>
void name_existing(TableUpdates& updates, const std::vector<Item>& existing, Item Add::* added,
                   int32_t Set::* chosen) {
  int32_t last_added = update::kLastAdded;
  TableUpdates kept;
  for (TableUpdate& update : updates) {
    if (const auto* add = std::get_if<Add>(&update)) {
      const auto same = std::ranges::find_if(existing, [&](Item item) {
        item.id = (add->*added).id;
        return item == add->*added;
      });
      last_added = same != existing.end() ? same->id : update::kLastAdded;
      if (same != existing.end()) continue;
    }
    auto* set = std::get_if<Set>(&update);
    if (set != nullptr && set->*chosen == update::kLastAdded) set->*chosen = last_added;
    kept.push_back(std::move(update));
  }
  updates = std::move(kept);
}

bool adds_layout(const TableUpdate& update) {
  return std::holds_alternative<update::AddSchema>(update) ||
         std::holds_alternative<update::AddSpec>(update) ||
         std::holds_alternative<update::AddSortOrder>(update);
}

// To Java's server, a schema, spec or order that the table has already is not "the last added".
TableCommit without_repeats(CatalogBackend& catalog, TableCommit commit) {
  if (requires_absence(commit) || std::ranges::none_of(commit.updates, adds_layout)) return commit;
  const std::optional<LoadedTable> loaded = catalog.load_table(commit.table);
  if (!loaded) return commit;
  const TableMetadata& table = *loaded->metadata;
  name_existing(commit.updates, table.schemas, &update::AddSchema::schema,
                &update::SetCurrentSchema::schema_id);
  name_existing(commit.updates, table.specs, &update::AddSpec::spec,
                &update::SetDefaultSpec::spec_id);
  name_existing(commit.updates, table.sort_orders, &update::AddSortOrder::sort_order,
                &update::SetDefaultSortOrder::sort_order_id);
  return commit;
}

}  // namespace

void RestCatalog::check_able(std::span<const TableCommit> commits) const {
  std::set<Identifier> names;
  for (const TableCommit& commit : commits) {
    const std::string name = to_string(commit.table);
    if (!names.insert(commit.table).second) {
      fail(ErrorKind::InvalidArgument, "a commit lists the table '{}' twice", name);
    }
    if (commit.updates.empty() && commits.size() > 1 && !abilities_.checks_reads) {
      throw Error(ErrorKind::Unsupported,
                  format_text("this catalog cannot give serializable isolation to a transaction "
                              "that reads '{}' and changes another table",
                              name),
                  {.hint = "Nothing was committed. Snapshot isolation does without that check."});
    }
  }
  if (commits.size() > 1 && !abilities_.changes_several_tables) {
    throw Error(ErrorKind::Unsupported, "this catalog cannot change several tables atomically",
                {.hint = "Nothing was committed. Change one table in each transaction."});
  }
}

std::vector<LoadedTable> RestCatalog::commit(std::span<const TableCommit> commits) {
  check_able(commits);
  if (commits.empty()) return {};
  std::vector<TableCommit> sent;
  for (const TableCommit& commit : commits) {
    sent.push_back(without_repeats(*this, commit));
    if (!channel_->has_extension(rest::kExactBaseProperty)) sent.back().exact_base.clear();
  }

  Clock& clock = *channel_->runtime().clock;
  const int64_t began_ms = clock.now_ms();
  std::vector<LoadedTable> results;
  try {
    results = commits.size() == 1 ? std::vector{commit_one(sent[0])} : commit_together(sent);
  } catch (const Error& error) {
    throw meaning_of(error, sent);
  }
  const std::chrono::milliseconds took(clock.now_ms() - began_ms);
  for (size_t i = 0; i < commits.size(); ++i) {
    for (const int64_t id : added_snapshots(commits[i])) {
      std::static_pointer_cast<rest::RemoteTable>(results[i].service)->report_commit(id, took);
    }
  }
  return results;
}

LoadedTable RestCatalog::commit_one(const TableCommit& commit) {
  Call call{rest::endpoint::kUpdateTable, commit.table};
  if (const std::optional<Known> known = recall(commit.table)) {
    call = known->access->call(call.endpoint);
  }
  call.body = rest::commit_body(commit);
  call.effect = Call::Effect::Change;
  return remember(call, channel_->send(call));
}

// The reply is empty, so the results are what the tables are by now.
std::vector<LoadedTable> RestCatalog::commit_together(std::span<const TableCommit> commits) {
  channel_->send({.endpoint = rest::endpoint::kCommitTransaction,
                  .body = rest::transaction_body(commits),
                  .effect = Call::Effect::Change});
  std::vector<LoadedTable> results;
  for (const TableCommit& commit : commits) {
    try {
      std::optional<LoadedTable> table = load_table(commit.table);
      if (!table) fail(ErrorKind::NotFound, "it is gone");
      if (!added_snapshots(commit).empty() && !has_snapshot_of(*table->metadata, commit)) {
        fail(ErrorKind::NotFound, "it lacks the new snapshot");
      }
      results.push_back(*std::move(table));
    } catch (const Error& error) {
      fail(ErrorKind::CommitUnknown,
           "the catalog accepted the commit, but '{}' does not show it: {}",
           to_string(commit.table), error.message());
    }
  }
  return results;
}

// A proxy can send a commit twice, and a server can apply part of one, so a refusal alone does not
// prove that nothing changed.
Error RestCatalog::meaning_of(const Error& refusal, std::span<const TableCommit> commits) {
  const bool is_taken = refusal.kind() == ErrorKind::AlreadyExists;
  const bool is_conflict = is_taken || refusal.kind() == ErrorKind::Conflict;
  const bool may_be_partial = commits.size() > 1 && refusal.kind() == ErrorKind::NotFound;
  if (!is_conflict && !may_be_partial && refusal.kind() != ErrorKind::InvalidArgument) {
    return refusal;
  }
  try {
    for (const TableCommit& commit : commits) {
      if (is_conflict && requires_absence(commit) && load_view(commit.table)) {
        return name_taken(EntryKind::View, commit.table);
      }
      // The caller knows a table that it created by its UUID. Bergy's own server, the one that
      // rebases, answers a copy of a request as it answered the first.
      const bool needs_look = is_conflict ? !requires_absence(commit) && !abilities_.rebases_appends
                                          : !added_snapshots(commit).empty();
      if (!needs_look || commit.updates.empty()) continue;
      const std::optional<LoadedTable> table = load_table(commit.table);
      if (table && rest::may_hold(*table->metadata, commit)) {
        return {ErrorKind::CommitUnknown, refusal.message(), refusal.context()};
      }
    }
  } catch (const Error& error) {
    return {ErrorKind::CommitUnknown, format_text("{}; {}", refusal.message(), error.message()),
            refusal.context()};
  }
  return is_taken ? Error(ErrorKind::Conflict, refusal.message(), refusal.context()) : refusal;
}

}  // namespace bergy
