#include "simulation/checker.h"

#include <arrow/array/array_primitive.h>

#include "bergy/catalog.h"
#include "data/arrow_status.h"
#include "io/local_file_io.h"
#include "io/location.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "simulation/disk.h"
#include "simulation/network.h"
#include "simulation/world.h"

namespace bergy::simulation {
namespace {

using enum Job::Outcome;

std::optional<int64_t> head_of(const TableMetadata& table) {
  const SnapshotPtr head = table.head();
  return head ? std::optional(head->id) : std::nullopt;
}

Table open_version(const std::string& location) {
  return open_table(location, {.runtime = make_runtime()});
}

void check_rows(const std::string& name, const Table& table, const AsOf& as_of, const Rows& model) {
  const Rows stored = read_rows(table.scan({.select = {"id", "value"}, .as_of = as_of}));
  if (stored == model) return;
  violation("wrong rows: '{}' holds {}, and the commits so far make {}", name, describe(stored),
            describe(model));
}

bool has_met(std::initializer_list<Fault> faults) {
  return std::ranges::any_of(
      faults, [](Fault fault) { return world().tally.faults[std::to_underlying(fault)] > 0; });
}

}  // namespace

Rows read_rows(const Scan& scan) {
  Rows rows;
  const BatchReader reader = scan.read();
  while (const Batch batch = next_batch(*reader)) {
    const auto& ids = static_cast<const arrow::Int64Array&>(*batch->column(0));
    const auto& values = static_cast<const arrow::Int64Array&>(*batch->column(1));
    for (int64_t i = 0; i < batch->num_rows(); ++i) rows.insert({ids.Value(i), values.Value(i)});
  }
  return rows;
}

Job& Checker::begin_job() {
  return jobs_.emplace_back(
      Job{.number = std::ssize(jobs_) + 1, .first_instant = history_.size() - 1});
}

void Checker::acknowledged(Job& job) {
  trace("job {} is acknowledged", job.number);
  ++world().tally.acknowledged;
  if (!job.committed_at) check_changed_nothing(job);
  job.outcome = Acknowledged;
}

void Checker::failed(Job& job, const Error& error) {
  trace("job {} ends in {}: {}", job.number, traits_of(error.kind()).name, error.message());
  if (!is_explained(job, error)) {
    violation("no fault explains an error of job {}: {}: {}", job.number,
              traits_of(error.kind()).name, error.what());
  }
  const bool is_unknown = error.kind() == ErrorKind::CommitUnknown;
  job.outcome = is_unknown ? Unknown : Refused;
  ++(is_unknown ? world().tally.unknown : world().tally.refused);
  if (!is_unknown && job.committed_at) {
    violation("a refused commit is there: job {} was told: {}", job.number, error.what());
  }
}

void Checker::interrupted(Job& job) {
  job.outcome = Unknown;
  ++world().tally.unknown;
}

bool Checker::is_explained(const Job& job, const Error& error) const {
  using enum Fault;
  const bool has_faults = has_met({Disk, Database, Network, Crash, PowerCut});
  switch (error.kind()) {
    case ErrorKind::Conflict: return true;
    case ErrorKind::Io: return has_faults;
    // Expiry can take the evidence of a commit. Without idempotency keys, a rival's rollback to the
    // same snapshot looks like a copy of the job's own request.
    case ErrorKind::CommitUnknown:
      return has_faults || has_expired_ ||
             (world().network->is_foreign && job.rolls_back_to &&
              std::ranges::count(jobs_, job.rolls_back_to, &Job::rolls_back_to) > 1);
    // A client that lags behind an expiry finds a snapshot or its files gone.
    case ErrorKind::NotFound: return has_expired_;
    // Another rollback can take the target out of the table's history.
    case ErrorKind::InvalidArgument:
      return job.rolls_back_to && error.message().contains("not an ancestor");
    // Another's server cannot check a table that was only read.
    case ErrorKind::Unsupported:
      return world().network->is_foreign && job.isolation == Isolation::Serializable;
    default: return false;
  }
}

// Then it must be right as of some instant at which it ran.
void Checker::check_changed_nothing(const Job& job) const {
  if (job.rolls_back_to) return;
  if (!job.marked_table.empty()) violation("an acknowledged commit is missing: job {}", job.number);
  std::span<const Instant> instants = std::span(history_).subspan(job.first_instant);
  if (job.isolation) instants = {&instant_of(job), 1};
  std::optional<std::string> wrong_read;
  for (const Instant& instant : instants) {
    Tables tables = instant.tables;
    wrong_read = run(job.statements, tables);
    if (!wrong_read && tables == instant.tables) return;
  }
  if (wrong_read) violation("a read is of no instant: in job {}, {}", job.number, *wrong_read);
  violation("an acknowledged commit is missing: job {}", job.number);
}

const Checker::Instant& Checker::instant_of(const Job& transaction) const {
  for (const Instant& instant : std::span(history_).subspan(transaction.first_instant)) {
    if (std::ranges::includes(instant.pointers, transaction.began_on)) return instant;
  }
  violation("a read is of no instant: the tables of job {} were not current together while it ran",
            transaction.number);
}

void Checker::observe(const Pointers& pointers) try {
  if (pointers == history_.back().pointers) return;
  const Unobserved unobserved;
  Instant next{pointers, history_.back().tables};
  std::map<std::string, Table> changed;
  for (const auto& [name, location] : pointers) {
    const auto before = history_.back().pointers.find(name);
    if (before != history_.back().pointers.end() && before->second == location) continue;
    trace("* '{}' moves to {}", name, location.substr(location.rfind('/') + 1));
    check_files(name, changed.emplace(name, open_version(location)).first->second);
  }
  for (const auto& [name, table] : changed) {
    const TableMetadata& metadata = *table.metadata();
    if (has_started_) {
      follow_snapshots(name, metadata, next.tables);
      follow_marks(name, metadata);
    } else {
      next.tables[name] = read_rows(table.scan());
      watched_[name].head = head_of(metadata);
      if (metadata.head()) snapshot_rows_[metadata.head()->id] = next.tables[name];
    }
  }
  for (const auto& [name, rows] : next.tables) {
    const auto table = changed.find(name);
    if (table != changed.end()) {
      const TableMetadataPtr before =
          std::exchange(watched_[name].metadata, table->second.metadata());
      if (!before || head_of(*before) == watched_[name].head) continue;
      trace("* '{}' should hold {}", name, describe(rows));
      check_rows(name, table->second, {}, rows);
    } else if (rows != history_.back().tables.at(name)) {
      violation("a commit is partly visible: '{}' was left out of it", name);
    }
  }
  history_.push_back(std::move(next));
  if (has_started_) ++world().tally.commits;
} catch (const Error& error) {
  violation("a committed table cannot be read: {}", error.what());
}

void Checker::follow_snapshots(const std::string& name, const TableMetadata& next, Tables& tables) {
  Watched& watched = watched_.at(name);
  for (const SnapshotPtr& old : watched.metadata->snapshots) {
    if (!next.find_snapshot(old->id)) has_expired_ = true;
  }
  for (size_t i = 0; i < next.snapshots.size(); ++i) {
    const Snapshot& snapshot = *next.snapshots[i];
    if (watched.metadata->find_snapshot(snapshot.id)) continue;
    const std::optional<int64_t> number = snapshot.summary.count(kJobKey);
    trace("* snapshot {} ({}) is {}", snapshot.id, to_string(*snapshot.operation),
          number ? format_text("job {}'s", *number) : "maintenance");
    move_head(name, snapshot.parent_id, tables);
    watched.head = snapshot.id;
    if (number) {
      // A transaction's snapshots are one commit, which the model makes at the first of them.
      Job& job = jobs_.at(*number - 1);
      if (job.committed_at != history_.size()) {
        count_commit(job);
        apply(job, tables);
      }
      const bool has_more =
          i + 1 < next.snapshots.size() && next.snapshots[i + 1]->summary.count(kJobKey) == number;
      if (has_more) continue;
    }
    snapshot_rows_[snapshot.id] = tables.at(name);
  }
  move_head(name, head_of(next), tables);
}

// Only a rollback may move the main branch to an older snapshot.
void Checker::move_head(const std::string& name, std::optional<int64_t> to, Tables& tables) {
  if (std::exchange(watched_.at(name).head, to) == to) return;
  const auto job = std::ranges::find_if(jobs_, [&](const Job& one) {
    return to && one.rolls_back_to == to && (one.outcome == Running || one.outcome == Unknown);
  });
  if (job == jobs_.end()) violation("commits were lost: '{}' went back, and nobody asked", name);
  tables.at(name) = snapshot_rows_.at(*to);
}

void Checker::follow_marks(const std::string& name, const TableMetadata& next) {
  for (Job& job : jobs_) {
    if (job.marked_table != name) continue;
    const bool is_there = next.refs.contains(job.mark()) || next.properties.contains(job.mark());
    if (is_there && !job.committed_at) count_commit(job);
    if (!is_there && job.committed_at) violation("commits were lost: job {}'s is gone", job.number);
  }
}

void Checker::count_commit(Job& job) {
  if (job.committed_at) violation("a commit is there twice: job {}", job.number);
  if (job.outcome == Refused) violation("a refused commit is there: job {}", job.number);
  if (job.outcome == Acknowledged) violation("job {} committed after it had ended", job.number);
  job.committed_at = history_.size();
}

// The order of the commits must be a serial order.
void Checker::apply(const Job& job, Tables& tables) const {
  if (job.isolation != Isolation::Snapshot) {
    if (job.isolation) instant_of(job);
    if (const auto wrong = run(job.statements, tables)) {
      violation("not serializable: where job {} committed, {}", job.number, *wrong);
    }
    return;
  }
  const Tables& before = instant_of(job).tables;
  Tables after = before;
  if (const auto wrong = run(job.statements, after)) {
    violation("a read is of no instant: in job {}, {}", job.number, *wrong);
  }
  for (auto& [name, rows] : tables) {
    if (const auto row = merge_change(before.at(name), after.at(name), rows)) {
      violation("lost update: job {} changed the row {}={} of '{}' after a rival had", job.number,
                row->id, row->value, name);
    }
  }
}

const std::vector<std::string>& Checker::files_of(const TableMetadataPtr& table,
                                                  const Snapshot& snapshot) {
  std::vector<std::string>& files = contents_[snapshot.manifest_list];
  if (!files.empty()) return files;
  const TableContext context{table, make_local_file_io(), make_runtime()};
  files.push_back(*local_path(snapshot.manifest_list));
  for (const ManifestFile& manifest : read_manifest_list(context, snapshot)) {
    std::vector<std::string>& listed = contents_[manifest.path];
    if (listed.empty()) {
      listed.push_back(*local_path(manifest.path));
      read_manifest(context, manifest, {.metrics_for = std::vector<int32_t>{}},
                    [&](ManifestEntry&& entry) { listed.push_back(*local_path(entry.file.path)); });
    }
    files.append_range(listed);
  }
  return files;
}

// As if the power failed at this very moment, in the worst way.
void Checker::check_files(const std::string& name, const Table& table) {
  const TableMetadataPtr metadata = table.metadata();
  std::set<std::string, std::less<>> files{*local_path(table.metadata_location())};
  for (const SnapshotPtr& snapshot : metadata->snapshots) {
    files.insert_range(files_of(metadata, *snapshot));
  }
  for (const std::string& path : files) {
    if (watched_[name].files.contains(path) || world().disk->is_durable(path)) continue;
    if (!world().disk->find(path)) violation("a retained snapshot lacks a file: {}", path);
    violation("a committed file would not survive a power cut: {}", path);
  }
  watched_[name].files = std::move(files);
}

void Checker::check_removal(std::string_view path) const {
  if (world().detail == Detail::Events) trace("removes {}", path);
  for (const auto& [name, table] : watched_) {
    if (table.files.contains(path)) violation("a retained snapshot lacks a file: {}", path);
  }
}

void Checker::check_stored_rows() try {
  const Unobserved unobserved;
  for (const auto& [name, location] : history_.back().pointers) {
    const Table table = open_version(location);
    for (const auto& [ref, target] : table.metadata()->refs) {
      check_rows(name, table, AtRef{ref}, snapshot_rows_.at(target.snapshot_id));
    }
  }
} catch (const Error& error) {
  violation("a committed table cannot be read: {}", error.what());
}

}  // namespace bergy::simulation
