// `maintain` and `check`.

#include "base/plural.h"
#include "bergy/maintenance.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/progress_bar.h"

namespace bergy::cli {
namespace {

template <typename Work>
auto with_progress(const Table& table, std::string_view title, const Work& work) {
  ProgressBar bar(title);
  Maintenance maintenance(table, [&](const MaintenanceProgress& progress) {
    bar.show(progress.stage, progress.done, progress.total);
  });
  return work(maintenance);
}

void say(std::string_view text) { report(make_printable(text).text); }

std::string describe(const FileTally& tally) {
  return format_text("{} ({})", count_of(tally.files, "file"), format_byte_size(tally.bytes));
}

void collect_tables(const Catalog& catalog, const Namespace& parent,
                    std::vector<Identifier>& names) {
  if (!parent.empty()) names.append_range(catalog.list_tables(parent));
  for (const Namespace& child : catalog.list_namespaces(parent))
    collect_tables(catalog, child, names);
}

// Nothing when the command names one table, which wins over a namespace of the same name.
std::optional<std::vector<Identifier>> tables_under(const Catalog& catalog,
                                                    const MaintainCommand& command) {
  Namespace parent;
  if (!command.all) {
    if (command.name.contains('/') || catalog.find_table(command.name)) return std::nullopt;
    parent = parse_dotted_name(command.name);
    if (!catalog.namespace_exists(parent)) return std::nullopt;
  }
  std::vector<Identifier> names;
  collect_tables(catalog, parent, names);
  return names;
}

std::string summarise(const MaintenanceReport& report, bool dry_run) {
  if (report.steps.empty()) return "nothing to do";
  if (dry_run) return format_text("would free {}; nothing was changed", describe(report.freed));
  const TableHealth& after = report.after;
  std::string summary =
      format_text("{} of data before, {} now; freed {}", describe(report.before.data),
                  describe(after.data), describe(report.freed));
  if (after.history.files > 0) {
    summary += format_text("; old snapshots hold {} until they expire",
                           format_byte_size(after.history.bytes));
  }
  return summary;
}

void maintain_table(const Table& table, const MaintainCommand& command, Listing& listing,
                    std::vector<std::string>& summaries) {
  const std::string name = to_string(table.name());
  const MaintenanceReport report = with_progress(table, name, [&](Maintenance& maintenance) {
    return maintenance.run({.expire_older_than = command.expire_older_than,
                            .orphans_older_than = command.orphans_older_than,
                            .force = command.force,
                            .dry_run = command.dry_run});
  });
  for (const MaintenanceStep& step : report.steps) {
    listing.add({name, step.action, std::string(to_string(step.outcome)), step.removed.files,
                 step.added.files, step.removed.bytes, step.added.bytes, step.note});
  }
  if (report.failure) throw report.failure->within({.table = name});
  summaries.push_back(name + ": " + summarise(report, command.dry_run));
}

}  // namespace

void run(const MaintainCommand& command, const Context& context) {
  if (command.name.empty() && !command.all) {
    throw Error(ErrorKind::Usage, "name a table or a namespace, or give --all",
                {.hint = "Run 'bergy maintain --help' for usage."});
  }
  context.warn_before_writing();
  const Catalog catalog = context.connect();
  const auto names = tables_under(catalog, command);
  std::optional<Table> only;
  if (!names) only = context.open_table({.text = command.name});

  Listing listing(context.output, {{"table"},
                                   {"action"},
                                   {"outcome"},
                                   {"files_before", TypeKind::Long},
                                   {"files_after", TypeKind::Long},
                                   {"bytes_before", TypeKind::Long},
                                   {"bytes_after", TypeKind::Long},
                                   {"note"}});
  std::vector<std::string> summaries;
  std::vector<Error> failures;
  // One damaged table does not keep the others from their turn.
  for (size_t i = 0; i < (names ? names->size() : 1); ++i) {
    try {
      maintain_table(only ? *only : catalog.table((*names)[i]), command, listing, summaries);
    } catch (const Error& error) {
      failures.push_back(error);
      if (error.kind() == ErrorKind::Cancelled) break;
    }
  }
  listing.finish();
  std::ranges::for_each(summaries, say);
  if (failures.empty()) return;
  for (const Error& error : std::span(failures).first(failures.size() - 1)) {
    report(format_text("error: {}", trim(error.what())));
  }
  throw Error(failures.back());
}

void run(const CheckCommand& command, const Context& context) {
  const Table table = context.open_table(command.table);
  const CheckReport result =
      with_progress(table, command.table.text, [&](Maintenance& maintenance) {
        return maintenance.check({.deep = command.deep, .repair = command.repair});
      });
  const auto damaged = std::ranges::count(result.damage, false, &Damage::repaired);
  if (damaged > 0) {
    Listing listing(
        context.output,
        {{"problem"}, {"role"}, {"file"}, {"in_current_snapshot", TypeKind::Boolean}, {"detail"}});
    for (const Damage& damage : result.damage) {
      if (damage.repaired) continue;
      listing.add({std::string(to_string(damage.kind)), std::string(to_string(damage.role)),
                   damage.file, damage.in_current_snapshot, damage.detail});
    }
    listing.finish();
  }
  if (result.dropped_files > 0) {
    say(format_text("dropped {} with {}", count_of(result.dropped_files, "missing data file"),
                    count_of(result.dropped_rows, "row")));
  }
  if (const int64_t repaired = std::ssize(result.damage) - damaged; repaired > 0) {
    say(format_text("snapshots from before a repair cannot be read: they need {}",
                    count_of(repaired, "lost file")));
  }
  if (damaged > 0) {
    throw Error(ErrorKind::Corrupt,
                format_text("the table is damaged: {} of {} checked", count_of(damaged, "file"),
                            result.checked.files),
                {.hint = result.advice});
  }
  if (!result.advice.empty()) say(result.advice);
  say(format_text("no damage in {}", describe(result.checked)));
}

}  // namespace bergy::cli
