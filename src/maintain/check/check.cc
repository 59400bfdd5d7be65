#include "maintain/check/check.h"

#include "maintain/check/survey.h"

namespace bergy {
namespace {

// In the summary of a snapshot that a repair made.
constexpr std::string_view kRepairKey = "bergy.repair";

struct Findings {
  CheckReport report;
  std::vector<DataFile> droppable;
};

// What a repair gave up is no longer damage, unless a branch or a tag still needs it.
void mark_repaired(const TableContext& table, Survey& survey, std::vector<Damage>& damage) {
  const TableMetadata& metadata = *table.metadata;
  std::set<std::string> dropped;
  for (const SnapshotPtr& snapshot : metadata.ancestors(metadata.head())) {
    if (!snapshot->summary.get(kRepairKey)) continue;
    const std::set<std::string> own = survey.damage_in(*snapshot);
    if (std::ranges::any_of(damage, [&](const Damage& each) {
          return each.role != FileRole::Data && own.contains(each.file);
        })) {
      continue;
    }
    for (const ManifestEntry& entry : changes_of(table, *snapshot)) dropped.insert(entry.file.path);
  }
  if (dropped.empty()) return;
  for (const auto& [name, ref] : metadata.refs) {
    for (const std::string& file : survey.damage_in(*metadata.snapshot(ref.snapshot_id)))
      dropped.erase(file);
  }
  for (Damage& each : damage)
    each.repaired = each.kind == Damage::Kind::Missing && dropped.contains(each.file);
}

// Damage that dropping data files cannot mend, and that must be mended first.
const Damage* obstacle_to_repair(const CheckReport& report) {
  const auto found = std::ranges::find_if(report.damage, [](const Damage& damage) {
    return damage.in_current_snapshot &&
           (damage.role != FileRole::Data || damage.kind == Damage::Kind::Unreadable);
  });
  return found == report.damage.end() ? nullptr : &*found;
}

std::string rollback_call(const MaintainedTable& table, int64_t snapshot_id) {
  std::string name;
  for (const char c : table.name().name.empty() ? "TABLE" : to_string(table.name())) {
    name.append(c == '\'' ? 2 : 1, c);
  }
  return format_text("CALL system.rollback_to_snapshot('{}', {})", name, snapshot_id);
}

std::string advise(const MaintainedTable& table, const Findings& findings) {
  const CheckReport& report = findings.report;
  if (report.is_whole()) return "";
  if (std::ranges::contains(report.damage, Damage::Kind::Unreadable, &Damage::kind)) {
    return "Storage failed or refused, so files may be fine. Check again once it answers.";
  }
  if (std::ranges::contains(report.damage, FileRole::Metadata, &Damage::role)) {
    return "Register an earlier metadata file of the table, with CALL system.register_table.";
  }
  std::string advice = "Restore the files from a backup if you can.";
  if (std::ranges::none_of(report.damage, &Damage::in_current_snapshot)) {
    return "The current snapshot is whole. " + advice +
           " Otherwise expire the snapshots that need them, and compute statistics again.";
  }
  if (!findings.droppable.empty() && !obstacle_to_repair(report)) {
    advice += " 'bergy check --repair' drops the missing data files, and with them their rows.";
  }
  if (!report.newest_whole_snapshot) return advice + " No earlier snapshot is whole.";
  return format_text("{} The newest whole snapshot is {}; {} goes back to it.", advice,
                     *report.newest_whole_snapshot,
                     rollback_call(table, *report.newest_whole_snapshot));
}

Findings examine_version(MaintainedTable& table, bool deep) {
  const TableContext context = table.context();
  Survey survey(table, deep);
  Findings findings{.report = {.checked = survey.checked(), .damage = survey.damage()},
                    .droppable = survey.missing_data_files()};
  for (const SnapshotPtr& snapshot : context.metadata->ancestors(context.metadata->head())) {
    if (!survey.damage_in(*snapshot).empty()) continue;
    findings.report.newest_whole_snapshot = snapshot->id;
    break;
  }
  if (!findings.report.damage.empty()) mark_repaired(context, survey, findings.report.damage);
  findings.report.advice = advise(table, findings);
  return findings;
}

// A file that a rival's expiry deletes meanwhile is not lost.
Findings examine(MaintainedTable& table, bool deep) {
  constexpr int kTries = 5;
  for (int tries = 1;; ++tries) {
    const TableMetadataPtr examined = table.version().metadata;
    Findings findings = examine_version(table, deep);
    if (findings.report.is_whole() || tries == kTries || !table.refresh()) return findings;
    std::unordered_set<int64_t> remaining;
    for (const SnapshotPtr& snapshot : table.version().metadata->snapshots)
      remaining.insert(snapshot->id);
    const auto remains = [&](const SnapshotPtr& snapshot) {
      return remaining.contains(snapshot->id);
    };
    if (std::ranges::all_of(examined->snapshots, remains)) return findings;
  }
}

// Gives the snapshot that was current before.
int64_t drop_files(MaintainedTable& table, const std::vector<DataFile>& files) {
  const SnapshotChange change{.removed = files, .summary = {{std::string(kRepairKey), "true"}}};
  SnapshotProducer producer(table.context());
  int64_t previous = 0;
  table.commit([&](Attempt& attempt) {
    for (const DataFile& file : files) {
      if (!attempt.table.io->exists(file.path)) continue;
      throw Error(ErrorKind::Conflict, format_text("'{}' has come back", file.path),
                  {.hint = "Nothing was dropped. Check the table again."});
    }
    TableUpdates updates = producer.produce(attempt, change);
    previous = attempt.table.metadata->head()->id;
    return updates;
  });
  return previous;
}

}  // namespace

CheckReport check_table(MaintainedTable& table, const CheckOptions& options) {
  if (options.repair) table.catalog();
  const Findings findings = examine(table, options.deep);
  if (!options.repair) return findings.report;
  if (const Damage* obstacle = obstacle_to_repair(findings.report)) {
    const bool is_unreadable = obstacle->kind == Damage::Kind::Unreadable;
    throw Error(is_unreadable ? ErrorKind::Io : ErrorKind::Corrupt,
                format_text("cannot repair the table: the {} '{}' is damaged ({}){}",
                            to_string(obstacle->role), obstacle->file, obstacle->detail,
                            is_unreadable ? "" : ", and without it deleted rows could come back"),
                {.hint = findings.report.advice});
  }
  if (findings.droppable.empty()) return findings.report;

  const int64_t previous = drop_files(table, findings.droppable);
  CheckReport report = examine(table, options.deep).report;
  report.dropped_files = std::ssize(findings.droppable);
  for (const DataFile& file : findings.droppable) report.dropped_rows += file.record_count;
  report.advice = trim(format_text("If the files turn up, {} undoes the repair. {}",
                                   rollback_call(table, previous), report.advice));
  return report;
}

}  // namespace bergy
