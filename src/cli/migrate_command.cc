#include "api/configuration.h"
#include "base/error.h"
#include "bergy/migration.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "cli/commands.h"

namespace bergy::cli {
namespace {

std::string describe(MigratedEntry::Outcome outcome, bool is_dry) {
  switch (outcome) {
    case MigratedEntry::Outcome::Registered: return is_dry ? "would register" : "registered";
    case MigratedEntry::Outcome::AlreadyThere: return "already there";
    case MigratedEntry::Outcome::Failed: return "failed";
  }
  std::unreachable();
}

}  // namespace

void run(const MigrateCommand& command, const Context& context) {
  const auto open = [&](const std::string& target) {
    return connect(target, {.properties = context.options.properties, .runtime = context.runtime});
  };
  if (is_hadoop_catalog(
          resolve_catalog(command.to, "", context.options.properties, Environment::current())
              .properties)) {
    throw Error(ErrorKind::Unsupported, "a Hadoop catalog cannot register tables",
                {.hint = "Choose another kind of catalog for --to."});
  }
  const Catalog from = open(command.from);
  const Catalog to = open(command.to);
  MigrateCatalogOptions options{.dry_run = command.dry_run};
  if (!command.within.empty()) options.within = parse_dotted_name(command.within);

  Listing listing(context.output, {{"name"}, {"kind"}, {"outcome"}, {"detail"}});
  int64_t entries = 0;
  int64_t failures = 0;
  migrate_catalog(from, to, options, [&](const MigratedEntry& entry) {
    ++entries;
    if (entry.outcome == MigratedEntry::Outcome::Failed) ++failures;
    listing.add({to_string(entry.name), std::string(entry.is_view ? "view" : "table"),
                 describe(entry.outcome, command.dry_run), entry.detail});
  });
  if (entries == 0) {
    throw Error(ErrorKind::NotFound, "there is no table or view to migrate",
                {.hint = "See what --from names with 'bergy ls --catalog'."});
  }
  listing.finish();
  report(
      "warning: a table that is written through both catalogs splits in two, and the cleanup of "
      "one half deletes the files of the other. Stop all writers and maintenance on the first.");
  if (failures > 0) fail(ErrorKind::InvalidArgument, "{} could not be registered", failures);
}

}  // namespace bergy::cli
