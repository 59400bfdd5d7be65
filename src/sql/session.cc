#include "sql/session.h"

#include <algorithm>

namespace bergy::sql {
namespace {

constexpr std::string_view kWapEnabled = "write.wap.enabled";
constexpr int kMostReloads = 1000;

std::vector<std::string> without_last(std::vector<std::string> parts) {
  parts.pop_back();
  return parts;
}

bool has_wap(const Table& table) {
  return boolean_property(table.metadata()->properties, kWapEnabled, false);
}

// The ref that `branch_x` or `tag_x` names, which must exist; nothing for any other suffix.
std::optional<std::string> ref_of_suffix(const Table& table, const std::string& suffix) {
  const bool is_branch = suffix.starts_with("branch_");
  if (!is_branch && !suffix.starts_with("tag_")) return std::nullopt;
  const std::string wanted = suffix.substr(suffix.find('_') + 1);
  const TableMetadataPtr metadata = table.metadata();
  std::vector<std::string> names;
  if (is_branch) names.emplace_back(kMainBranch);
  for (const auto& [name, ref] : metadata->refs) {
    if ((ref.kind == RefKind::Branch) == is_branch) names.push_back(name);
  }
  if (std::ranges::contains(names, wanted)) return wanted;
  throw Error(ErrorKind::NotFound,
              format_text("there is no {} '{}'", is_branch ? "branch" : "tag", wanted),
              {.table = to_string(table.name()), .hint = suggest_nearest(wanted, names)});
}

}  // namespace

std::string WriteTarget::describe() const {
  std::string text = to_string(table.name());
  if (options.branch != kMainBranch) text += ", branch " + options.branch;
  if (!options.wap_id.empty()) text += ", staged as " + options.wap_id;
  return text;
}

Session::Session(Catalog catalog)
    : catalog_(std::move(catalog)), current_namespace_{std::string(kDefaultNamespace)} {}

void Session::start_engine_early() {
  if (engine_ || starting_engine_.valid()) return;
  starting_engine_ =
      std::async(std::launch::async, [runtime = catalog().runtime(), &counters = progress()] {
        return std::make_unique<Engine>(runtime, counters);
      });
}

Engine& Session::engine() {
  if (starting_engine_.valid()) engine_ = starting_engine_.get();
  if (!engine_) engine_ = std::make_unique<Engine>(catalog().runtime(), progress());
  return *engine_;
}

void Session::begin(Isolation isolation) {
  if (transaction_) {
    throw Error(ErrorKind::InvalidArgument, "a transaction is open already",
                {.hint = "End it with COMMIT or ROLLBACK."});
  }
  transaction_ = catalog_.transaction(isolation);
}

Transaction Session::end_transaction() {
  if (!transaction_) {
    throw Error(ErrorKind::InvalidArgument, "no transaction is open",
                {.hint = "Without BEGIN, each statement commits by itself."});
  }
  return *std::exchange(transaction_, std::nullopt);
}

void Session::begin_statement() {
  tables_.clear();
  tables_of_one_instant_ = 0;
  needs_restart_ = false;
}

bool Session::reload_tables() {
  bool changed = false;
  for (auto& [name, table] : tables_) {
    if (!table) continue;
    std::optional<Table> latest = catalog_.find_table(name);
    if (latest && latest->metadata_location() == table->metadata_location()) continue;
    table = std::move(latest);
    changed = true;
  }
  return changed;
}

// Versions that are all still current once the last is loaded were current together.
void Session::require_one_instant() {
  const int64_t count =
      std::ranges::count_if(tables_, [](const auto& entry) { return entry.second.has_value(); });
  if (transaction_ || count < 2 || std::exchange(tables_of_one_instant_, count) == count) return;
  if (!reload_tables()) return;
  for (int round = 0; round < kMostReloads && !needs_restart_; ++round) {
    catalog_.runtime().cancellation->check();
    needs_restart_ = !reload_tables();
  }
  throw Error(ErrorKind::Conflict, "the statement's tables kept changing while they were loaded",
              {.hint = "Run it between BEGIN and COMMIT."});
}

Identifier Session::identify(const std::vector<std::string>& parts, const Namespace& context) {
  Namespace levels = without_last(parts);
  if (!levels.empty() && levels[0] == catalog().name() && !catalog().namespace_exists(levels)) {
    levels.erase(levels.begin());
  }
  return {levels.empty() ? context : levels, parts.back()};
}

// With a catalog and a namespace both called "default", `default.x` is the namespace x.
Namespace Session::identify_namespace(const Name& name) {
  Namespace levels = name.parts;
  if (levels[0] == catalog().name() && !catalog().namespace_exists(levels)) {
    levels.erase(levels.begin());
  }
  return levels;
}

std::optional<Table> Session::find_table(const Identifier& name) {
  auto found = tables_.find(name);
  if (found == tables_.end()) found = tables_.emplace(name, catalog().find_table(name)).first;
  return found->second;
}

std::optional<Table> Session::find_parent_table(const Name& name, const Namespace& context) {
  if (name.parts.size() < 2) return std::nullopt;
  return find_table(identify(without_last(name.parts), context));
}

std::optional<Relation> Session::find_relation(const Name& name, const Namespace& context) {
  return with_place(name.place, [&]() -> std::optional<Relation> {
    const Identifier identifier = identify(name.parts, context);
    if (auto table = find_table(identifier)) return Relation{.name = identifier, .table = table};
    if (auto view = catalog().find_view(identifier)) {
      return Relation{.name = identifier, .view = view};
    }
    const std::optional<Table> parent = find_parent_table(name, context);
    if (!parent) return std::nullopt;
    Relation part{.name = parent->name(), .table = parent};
    const std::string& suffix = name.parts.back();
    if (std::ranges::contains(metadata_table_names(), to_lower(suffix)) ||
        equals_ignoring_case(suffix, kChangesTable)) {
      part.metadata_table = to_lower(suffix);
    } else if (const auto ref = ref_of_suffix(*parent, suffix)) {
      part.ref = *ref;
    } else {
      return std::nullopt;
    }
    return part;
  });
}

void Session::fail_missing(const Name& name, const Namespace& context) {
  if (const auto parent = find_parent_table(name, context)) {
    const std::string hint = suggest_nearest(name.parts.back(), metadata_table_names());
    fail_at(name.place,
            format_text("the table '{}' has no metadata table '{}'", to_string(parent->name()),
                        name.parts.back()),
            hint.empty() ? "It has " + join(metadata_table_names(), ", ") + "." : hint,
            ErrorKind::NotFound);
  }
  const Identifier identifier = identify(name.parts, context);
  with_place(name.place, [&] { catalog().table(identifier); });
  // It was created after the statement first looked.
  fail_at(name.place, format_text("there was no table '{}'", to_string(identifier)), "",
          ErrorKind::NotFound);
}

Relation Session::relation(const Name& name) {
  std::optional<Relation> found = find_changelog_view(name);
  if (!found) found = find_relation(name, current_namespace_);
  if (!found) fail_missing(name, current_namespace_);
  return *std::move(found);
}

Table Session::table(const Name& name) {
  const Relation found = relation(name);
  if (!found.table || !found.metadata_table.empty() || !found.ref.empty()) {
    fail_at(name.place,
            format_text("'{}' is {}, and this statement needs a table", to_dotted_name(name.parts),
                        found.view ? "a view" : "part of a table"));
  }
  return *found.table;
}

WriteTarget Session::write_target(const Name& name) {
  const Relation found = relation(name);
  const bool names_branch = !found.ref.empty() && name.parts.back().starts_with("branch_");
  if (!names_branch && !found.ref.empty()) {
    fail_at(name.place, format_text("the tag '{}' cannot be written to", found.ref));
  }
  WriteTarget target{.table = names_branch ? *found.table : table(name)};
  if (names_branch) target.options.branch = found.ref;
  target.options.wap_id = text_property(settings_, kWapId);
  const std::string wap_branch = text_property(settings_, kWapBranch);
  if (wap_branch.empty() && target.options.wap_id.empty()) return target;

  // Spark would publish at once what the user means to audit first.
  if (!has_wap(target.table)) {
    fail_at(name.place,
            format_text("the table '{}' does not allow write-audit-publish", to_string(found.name)),
            format_text("Set its property {} to true, or RESET {}.", kWapEnabled,
                        wap_branch.empty() ? kWapId : kWapBranch));
  }
  if (wap_branch.empty()) return target;
  if (!target.options.wap_id.empty() || (names_branch && found.ref != wap_branch)) {
    fail_at(name.place, format_text("{} cannot go together with {}", kWapBranch,
                                    names_branch ? "another branch" : kWapId));
  }
  target.options.branch = wap_branch;
  return target;
}

AsOf Session::default_state(const Table& table) const {
  const std::string branch = text_property(settings_, kWapBranch);
  if (branch.empty() || !has_wap(table) || !table.metadata()->head(branch)) return {};
  return AtRef{branch};
}

bool Session::is_temporary(const Name& name) {
  if (!may_have_temporaries_ || name.parts.size() > 1) return false;
  const std::string found = engine().execute(
      "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'temp' AND "
      "lower(table_name) = lower(" +
      quote_string(name.parts[0]) + ")");
  return !found.empty();
}

void Session::define_changelog_view(const std::string& name, Identifier table,
                                    ChangeOptions options) {
  changelog_views_.insert_or_assign(to_lower(name),
                                    ChangelogView{std::move(table), std::move(options)});
}

std::optional<Relation> Session::find_changelog_view(const Name& name) {
  const auto found = changelog_views_.find(to_lower(name.parts[0]));
  if (name.parts.size() > 1 || found == changelog_views_.end()) return std::nullopt;
  const ChangelogView& view = found->second;
  const std::optional<Table> table = find_table(view.table);
  if (!table) {
    fail_at(name.place,
            format_text("the table '{}' of this changelog view is gone", to_string(view.table)), "",
            ErrorKind::NotFound);
  }
  return Relation{.name = view.table,
                  .table = table,
                  .metadata_table = std::string(kChangesTable),
                  .changes = view.options};
}

bool Session::drop_changelog_view(const Name& name) {
  return name.parts.size() == 1 && changelog_views_.erase(to_lower(name.parts[0])) > 0;
}

}  // namespace bergy::sql
