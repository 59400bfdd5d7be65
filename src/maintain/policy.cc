#include "maintain/policy.h"

#include <atomic>
#include <set>

#include "base/plural.h"
#include "commit/conflicts.h"
#include "maintain/check/check.h"
#include "maintain/clean/expire.h"
#include "maintain/clean/orphans.h"
#include "maintain/health.h"
#include "maintain/rewrite/data_files.h"
#include "maintain/rewrite/deletes.h"
#include "maintain/rewrite/manifests.h"
#include "maintain/rewrite/plan.h"

namespace bergy {
namespace {

using Outcome = MaintenanceStep::Outcome;

class Policy {
 public:
  Policy(MaintainedTable& table, const MaintainOptions& options)
      : table_(table), options_(options), properties_(table.version().metadata->properties) {
    orphan_age_ms_ = options.orphans_older_than
                         ? options.orphans_older_than->count()
                         : integer_property(properties_, "maintenance.orphans.min-age-ms",
                                            kDefaultOrphanAge.count());
    check_orphan_age(orphan_age_ms_, options.force);
  }

  MaintenanceReport run() {
    report_.after = report_.before = measure_health(table_);
    if (!is_enabled("maintenance.enabled")) {
      skip("maintain", "the table has maintenance.enabled=false");
      return report_;
    }
    if (is_enabled("maintenance.compaction.enabled")) rewrite_files();
    if (is_enabled("maintenance.manifests.enabled") && !compacts_all_) {
      rewrite("rewrite_manifests", [&] {
        return rewrite_manifests(table_, {.only_if_fragmented = true}, options_.dry_run);
      });
    }
    if (is_enabled("maintenance.expiry.enabled")) clean("expire_snapshots", &Policy::expire);
    if (is_enabled("maintenance.orphans.enabled")) clean("remove_orphan_files", &Policy::sweep);
    if (!options_.dry_run && !report_.steps.empty()) report_.after = measure_health(table_);
    return report_;
  }

 private:
  bool is_enabled(std::string_view key) const { return boolean_property(properties_, key, true); }
  int64_t now_ms() const { return table_.runtime().clock->now_ms(); }

  // Compaction comes first, since it takes most deletes with it. Tidying the rest can show that a
  // file has lost many rows, and rows of an old spec can land beside other small files.
  void rewrite_files() {
    const bool dry_run = options_.dry_run;
    rewrite("rewrite_data_files", [&] { return compact(); });
    if (dry_run && compacts_all_) return;
    rewrite("convert_equality_deletes", [&] { return convert_equality_deletes(table_, dry_run); });
    rewrite("rewrite_position_delete_files",
            [&] { return rewrite_position_deletes(table_, {.min_input_files = 2}, dry_run); });
    const bool has_yielded =
        std::ranges::contains(report_.steps, Outcome::Yielded, &MaintenanceStep::outcome);
    if (!dry_run && !report_.steps.empty() && !has_yielded)
      rewrite("rewrite_data_files", [&] { return compact(); });
    rewrite("remove_dangling_deletes",
            [&] { return remove_dangling_deletes(table_, kMainBranch, dry_run); });
  }

  RewriteResult compact() {
    // Splitting a large file, or repartitioning it, costs much and gains little.
    RewriteDataOptions options{.max_file_bytes = INT64_MAX,
                               .min_input_files = integer_property(
                                   properties_, "maintenance.compaction.min-input-files", 5),
                               .delete_ratio_threshold = 0.1,
                               .all_old_specs = false,
                               .partial_progress = true,
                               .remove_dangling_deletes = false};
    if (options_.yield_to_writers)
      options.yield_since_ms = now_ms() - options_.yield_to_writers->count();
    // Commits that each keep a little work are worth their cost only when there is much.
    options.max_commits = std::clamp<int64_t>(report_.before.data.bytes >> 30, 1, 10);
    if (!options_.dry_run) return rewrite_data_files(table_, options);

    RewriteResult planned;
    for (const RewriteGroup& group : plan_rewrite(table_.context(), options)) {
      planned.removed += input_of(group);
      planned.added += estimate_output(group);
    }
    compacts_all_ = planned.removed.files > 0 && planned.removed.files == report_.before.data.files;
    if (compacts_all_) planned.removed_deletes = report_.before.deletes;
    return planned;
  }

  void rewrite(std::string_view action, const std::function<RewriteResult()>& work) {
    attempt(action, [&](MaintenanceStep& step) {
      const RewriteResult result = work();
      (step.removed = result.removed) += result.removed_deletes;
      step.added = result.added;
      replaced_ += step.removed;
      if (result.removed_deletes.files > 0) {
        step.note = "with " + count_of(result.removed_deletes.files, "delete file");
      }
      if (result.failure) throw Error(*result.failure);
    });
  }

  void clean(std::string_view action, void (Policy::*work)(MaintenanceStep&)) {
    if (!may_delete_files(*table_.version().metadata))
      return skip(action, "the table has gc.enabled=false");
    attempt(action, [&](MaintenanceStep& step) {
      (this->*work)(step);
      report_.freed += step.removed;
    });
  }

  void expire(MaintenanceStep& step) {
    const TableMetadataPtr metadata = table_.version().metadata;
    ExpireOptions options{.dry_run = options_.dry_run};
    const auto age = options_.expire_older_than;
    const bool keeps_no_history = age && age->count() == 0;
    // A snapshot's time may run ahead of the clock.
    if (age)
      options.older_than_ms = keeps_no_history ? std::max(now_ms(), metadata->last_updated_ms) + 1
                                               : now_ms() - age->count();
    keep_way_back(options);
    const ExpireResult result = expire_snapshots(table_, options);
    step.removed = result.total();
    if (!result.snapshot_ids.empty()) step.note = count_of(result.snapshot_ids.size(), "snapshot");
    if (!result.refs.empty())
      step.note += (step.note.empty() ? "" : "; ") + ("drops " + join(result.refs, ", "));
    // If only the head is left, what a real run would have replaced by now goes too.
    if (options_.dry_run && keeps_no_history && metadata->refs.size() == 1 &&
        result.snapshot_ids.size() + 1 == metadata->snapshots.size()) {
      step.removed += replaced_;
    }
  }

  // The last snapshot without a lost file is the parent of the one that added it. So each file is
  // looked for once, when that parent is about to expire.
  void keep_way_back(ExpireOptions options) {
    options.dry_run = true;
    const std::set<int64_t> expiring(std::from_range,
                                     expire_snapshots(table_, options).snapshot_ids);
    std::vector<ManifestEntry> added;
    table_.read_consistently([&] {
      added.clear();
      const TableContext table = table_.context();
      for (const SnapshotPtr& snapshot : table.metadata->ancestors(table.metadata->head())) {
        if (!snapshot->parent_id || !expiring.contains(*snapshot->parent_id)) continue;
        added.append_range(changes_of(table, *snapshot));
      }
    });
    const std::shared_ptr<FileIO> io = table_.version().io;
    std::atomic<bool> is_any_lost = false;
    parallel_for(table_.runtime(), added.size(), [&](size_t i) {
      if (added[i].status == EntryStatus::Added && !io->exists(added[i].file.path))
        is_any_lost = true;
    });
    if (!is_any_lost) return;
    for (const Damage& damage : check_table(table_, {}).damage) {
      if (!damage.in_current_snapshot || damage.kind != Damage::Kind::Missing) continue;
      throw Error(ErrorKind::Corrupt,
                  format_text("the table has lost '{}', and expiry would take the snapshots from "
                              "before it",
                              damage.file),
                  {.hint = "'bergy check' says how to recover."});
    }
  }

  void sweep(MaintenanceStep& step) {
    const OrphanOptions options{.older_than_ms = now_ms() - orphan_age_ms_,
                                .force = options_.force,
                                .dry_run = options_.dry_run};
    for (const StoredFile& file : sweep_orphan_files(table_, options))
      step.removed += {1, file.size_bytes};
  }

  // After a failure nothing more is done: the table may be damaged, and its history is the way
  // back.
  void attempt(std::string_view action, const std::function<void(MaintenanceStep&)>& work) {
    if (report_.failure) return;
    MaintenanceStep step{.action = std::string(action),
                         .outcome = options_.dry_run ? Outcome::Planned : Outcome::Done};
    try {
      table_.refresh();
      work(step);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      step.outcome = error.kind() == ErrorKind::Conflict ? Outcome::Yielded : Outcome::Failed;
      step.note = error.message();
      if (step.outcome == Outcome::Failed) report_.failure = error;
    }
    if (step.removed.files > 0 || !step.note.empty()) report_.steps.push_back(std::move(step));
  }

  void skip(std::string_view action, std::string reason) {
    if (report_.failure) return;
    report_.steps.push_back(
        {.action = std::string(action), .outcome = Outcome::Skipped, .note = std::move(reason)});
  }

  MaintainedTable& table_;
  const MaintainOptions& options_;
  Properties properties_;
  int64_t orphan_age_ms_ = 0;
  MaintenanceReport report_;
  FileTally replaced_;
  // In a dry run: no delete or manifest would be left to tidy.
  bool compacts_all_ = false;
};

}  // namespace

MaintenanceReport maintain(MaintainedTable& table, const MaintainOptions& options) {
  table.catalog();
  return Policy(table, options).run();
}

}  // namespace bergy
