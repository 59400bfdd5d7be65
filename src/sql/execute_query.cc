#include <arrow/array.h>

#include "sql/execute.h"
#include "sql/results.h"
#include "sql/row_query.h"
#include "sql/translation.h"

namespace bergy::sql {
namespace {

constexpr std::string_view kSparkTimeZone = "spark.sql.session.timezone";

// Whether DuckDB would keep the statement's query to run later, when its scans are gone.
bool stores_its_query(const Tokens& tokens) {
  Cursor in(tokens);
  if (in.at("PREPARE")) return true;
  if (!in.accept("CREATE")) return false;
  while (in.accept_any("OR REPLACE TEMP TEMPORARY")) {
  }
  return !in.at("TABLE") && !in.at("TYPE");
}

std::vector<std::string> describe_scan(const TableScan& scan) {
  std::vector<std::string> lines{"Scan " + scan.name()};
  if (scan.is_metadata_table()) return lines;
  const PlanSummary summary = scan.summary();
  if (scan.snapshot()) lines.push_back(format_text("  snapshot: {}", scan.snapshot()->id));
  const bool* constant = std::get_if<bool>(&scan.hint().node);
  if (constant == nullptr || !*constant) lines.push_back("  pruned by: " + to_string(scan.hint()));
  lines.push_back(
      format_text("  files: {} read, {} skipped", summary.files, summary.files_skipped));
  lines.push_back(format_text("  manifests: {} read, {} skipped", summary.manifests_read,
                              summary.manifests_skipped));
  if (summary.delete_files > 0) {
    lines.push_back(format_text("  delete files: {}", summary.delete_files));
  }
  lines.push_back(format_text("  in the files read: {}, {}", count_rows(summary.records),
                              format_byte_size(summary.bytes)));
  const std::optional<ScanUse>& use = scan.use();
  if (use && use->limit) lines.push_back("  stops after: " + count_rows(*use->limit));
  if (scan.is_read_directly()) {
    lines.emplace_back("  reader: DuckDB's");
  } else if (use && use->aggregates) {
    lines.emplace_back("  metadata stands in for a file where it is exact");
  }
  return lines;
}

// This optimiser casts a date's bounds to TIMESTAMPTZ as if in UTC, and elsewhere drops rows.
void suit_optimisers_to_zone(Engine& engine) {
  constexpr std::string_view kUtcOnly = "statistics_propagation";
  std::vector<std::string> disabled =
      split(engine.execute("SELECT current_setting('disabled_optimizers')"), ',');
  std::erase(disabled, kUtcOnly);
  if (engine.execute("SELECT current_setting('TimeZone')") != "UTC")
    disabled.emplace_back(kUtcOnly);
  engine.execute("SET disabled_optimizers = " + quote_string(join(disabled, ",")));
}

SqlResult set_time_zone(Query& query, const Set& statement) {
  Engine& engine = query.engine();
  if (statement.action == Set::Action::Show) {
    const std::string zone = engine.execute("SELECT current_setting('TimeZone')");
    return result_of({{"key"}, {"value"}}, {{statement.key, zone}});
  }
  const bool assign = statement.action == Set::Action::Assign;
  engine.execute("SET TimeZone = " + quote_string(assign ? statement.value : "UTC"));
  suit_optimisers_to_zone(engine);
  return {};
}

void check_setting(const std::string& key, const Set& statement) {
  const std::vector<std::string> known{std::string(kWapId),         std::string(kWapBranch),
                                       std::string(kMergeSchema),   std::string(kSparkTimeZone),
                                       std::string(kOverwriteMode), std::string(kParquetReader)};
  if (!std::ranges::contains(known, key)) {
    fail_at(statement.place, format_text("there is no setting '{}'", key),
            suggest_nearest(key, known), ErrorKind::NotFound);
  }
  if (statement.action != Set::Action::Assign) return;
  if (key == kMergeSchema) boolean_property({{key, statement.value}}, key, false);
  if (key == kParquetReader) parse_reader_choice(statement.value);
  const std::string value = to_lower(statement.value);
  if (key == kOverwriteMode && value != "static" && value != "dynamic") {
    fail_at(statement.place,
            format_text("the overwrite mode must be static or dynamic, not '{}'", statement.value));
  }
}

}  // namespace

SqlResult execute(Query& query, const EngineStatement& statement) {
  const SqlText sql = translate(query, statement.tokens);
  if (stores_its_query(statement.tokens) && !query.engine().scans().scans().empty()) {
    throw Error(ErrorKind::Unsupported,
                "a temporary view, macro or prepared statement cannot read an Iceberg table",
                {.hint = "Use CREATE VIEW, or CREATE TEMPORARY TABLE ... AS."});
  }
  if (statement.tokens[0].is("CREATE")) query.session().note_temporary_objects();
  const BatchReader rows = query.run_alone(sql);
  if (!rows) query.finish();
  if (!rows && statement.tokens[0].is_any("SET RESET PRAGMA"))
    suit_optimisers_to_zone(query.engine());
  return {.rows = rows};
}

SqlResult execute(Query& query, const Explain& statement) {
  if (statement.change) query.session().write_target(statement.change->table);
  SqlText sql = statement.change ? make_row_query(query, *statement.change).sql
                                 : translate(query, statement.query);
  if (statement.change) {
    query.prune_for(sql);
  } else {
    sql = query.choose_readers(sql);
  }
  SqlText command;
  for (const Token& token : statement.command) command << token;
  const BatchReader plan = query.engine().run(command << " " << sql);

  std::vector<std::string> lines;
  for (const auto& [id, scan] : query.engine().scans().scans()) {
    lines.append_range(describe_scan(*scan));
  }
  while (const Batch batch = next_batch(*plan)) {
    const auto& texts = static_cast<const arrow::StringArray&>(*batch->columns().back());
    for (int64_t row = 0; row < texts.length(); ++row) {
      lines.append_range(split(texts.GetView(row), '\n'));
    }
  }
  Rows rows;
  for (const std::string& line : lines) {
    if (!line.empty()) rows.push_back({line});
  }
  return result_of({{"plan"}}, rows);
}

SqlResult execute(Query& query, const Set& statement) {
  Properties& settings = query.session().settings();
  const std::string key =
      statement.key == "merge_schema" ? std::string(kMergeSchema) : statement.key;
  if (!key.empty()) check_setting(key, statement);
  if (key == kSparkTimeZone) return set_time_zone(query, statement);
  switch (statement.action) {
    case Set::Action::Assign: settings[key] = statement.value; return {};
    case Set::Action::Reset: settings.erase(key); return {};
    case Set::Action::Show: break;
  }
  Rows rows;
  for (const auto& [name, value] : settings) {
    if (key.empty() || name == key) rows.push_back({name, value});
  }
  return result_of({{"key"}, {"value"}}, rows);
}

SqlResult execute(Query& query, const Use& statement) {
  Session& session = query.session();
  Namespace name = session.identify_namespace(statement.name);
  if (name.empty()) name.emplace_back(kDefaultNamespace);
  // This throws, with the nearest name, for a namespace that does not exist.
  with_place(statement.name.place, [&] { session.catalog().namespace_properties(name); });
  session.use(name);
  return {.status = "Using namespace " + to_dotted_name(name)};
}

}  // namespace bergy::sql
