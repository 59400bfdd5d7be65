#include "sql/changelog_view.h"

namespace bergy::sql {
namespace {

AsOf take_bound(Properties& options, const std::string& side) {
  const auto take = [&](const std::string& key) -> std::optional<int64_t> {
    if (!options.contains(key)) return std::nullopt;
    const std::optional<int64_t> number = parse_integer(options.at(key));
    if (!number) {
      fail(ErrorKind::InvalidArgument, "the option '{}' must be a whole number, not '{}'", key,
           options.at(key));
    }
    options.erase(key);
    return number;
  };
  const std::optional<int64_t> id = take(side + "-snapshot-id");
  const std::optional<int64_t> time_ms = take(side + "-timestamp");
  if (id && time_ms) {
    fail(ErrorKind::InvalidArgument, "give either {0}-snapshot-id or {0}-timestamp, and not both",
         side);
  }
  if (id) return AtSnapshot{*id};
  return time_ms ? AsOf(AtTime{*time_ms}) : AsOf();
}

ChangeOptions options_of(const Arguments& arguments) {
  Properties given = arguments.map("options");
  ChangeOptions options{.from = take_bound(given, "start"), .to = take_bound(given, "end")};
  if (!given.empty()) {
    throw Error(ErrorKind::InvalidArgument,
                format_text("there is no option '{}'", given.begin()->first),
                {.hint = "There are start-snapshot-id, end-snapshot-id, start-timestamp and "
                         "end-timestamp."});
  }
  const std::vector<std::string> key = arguments.texts("identifier_columns");
  const auto choose = [&](std::string_view parameter, ChangeFeed feed, bool by_default) {
    if (!arguments.boolean(parameter).value_or(by_default)) return;
    if (std::exchange(options.feed, feed) == ChangeFeed::Changelog) return;
    fail(ErrorKind::InvalidArgument,
         "only one of net_changes, compute_updates and appends_only can be true");
  };
  choose("net_changes", ChangeFeed::Net, false);
  choose("compute_updates", ChangeFeed::UpdatePairs, !key.empty());
  choose("appends_only", ChangeFeed::Appends, false);
  if (options.feed == ChangeFeed::UpdatePairs) options.on = key;
  return options;
}

Rows create_changelog_view(const Arguments& arguments) {
  const Table table = arguments.table();
  const ChangeOptions options = options_of(arguments);
  // This reads no rows, but refuses a bad range or key now.
  table.changes(options);
  std::string name = table.name().name + "_changes";
  if (const auto given = arguments.text("changelog_view")) {
    const std::vector<std::string> parts = parse_dotted_name(*given);
    if (parts.size() != 1) {
      fail(ErrorKind::InvalidArgument, "a changelog view is temporary, and so has no namespace");
    }
    name = parts[0];
  }
  arguments.session().define_changelog_view(name, table.name(), options);
  return {{name}};
}

}  // namespace

Procedure changelog_view_procedure() {
  return {"create_changelog_view",
          {{"table"},
           {"changelog_view", kOptional},
           {"options", kOptional},
           {"compute_updates", kOptional},
           {"identifier_columns", kOptional},
           {"net_changes", kOptional},
           {"appends_only", kOptional}},
          {{"changelog_view"}},
          create_changelog_view};
}

}  // namespace bergy::sql
