#include "cli/prompt/sql_completer.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "cli/cell.h"
#include "cli/escape.h"
#include "data/arrow_status.h"
#include "sql/procedure.h"
#include "sql/sql_text.h"

namespace bergy::cli {
namespace {

using Wanted = CursorContext::Wanted;
using Words = std::vector<std::string>;

// Before a statement names its table, columns come from this many of the current namespace.
constexpr size_t kMostGuessedTables = 20;

constexpr std::string_view kStatements =
    "ALTER BEGIN CALL COMMIT COPY CREATE DELETE DESCRIBE DROP EXPLAIN FROM INSERT MERGE PIVOT "
    "REPLACE RESET ROLLBACK SELECT SET SHOW START SUMMARIZE TRUNCATE UNPIVOT UPDATE USE VALUES "
    "WITH";

// Beside DuckDB's reserved words.
constexpr std::string_view kKeywords =
    "ADD AFTER ALTER BETWEEN BIGINT BOOLEAN BRANCH BY COLUMNS COMMENT CURRENT DATE DECIMAL DELETE "
    "DISTRIBUTED DOUBLE DROP EXCLUDE EXISTS EXTENDED FIELD FIELDS FILTER FIRST FLOAT IDENTIFIER IF "
    "INSERT INT INTERVAL ISOLATION LAST LEVEL LOCALLY LOCATION MATCHED MERGE NAMESPACE NAMESPACES "
    "NULLS OF ORDERED OVER OVERWRITE PARTITION PARTITIONED PROPERTIES PURGE RECURSIVE RENAME "
    "REPLACE RETAIN SERIALIZABLE SET SNAPSHOT SOURCE STRING STRUCT TABLES TAG TBLPROPERTIES "
    "TEMPORARY TIMESTAMP TIMESTAMPTZ TYPE UNORDERED UNSET UPDATE UUID VALUES VARIANT VERSION VIEW "
    "VIEWS WRITE";

std::string sql_name(const std::vector<std::string>& parts) {
  Words quoted;
  for (const std::string& part : parts) quoted.push_back(sql::quote_name(part));
  return join(quoted, ".");
}

std::string in(const Namespace& parent) { return parent.empty() ? "" : " IN " + sql_name(parent); }

Words procedure_names() {
  Words names;
  for (const auto* family :
       {&sql::procedures(), &sql::maintenance_procedures(), &sql::catalog_procedures()}) {
    for (const sql::Procedure& procedure : *family)
      names.push_back(std::string(procedure.name) + '(');
  }
  return names;
}

Words table_parts() {
  Words names;
  names.append_range(metadata_table_names());
  names.emplace_back(sql::kChangesTable);
  return names;
}

bool has_name(const Words& names, std::string_view name) {
  return std::ranges::any_of(names,
                             [&](std::string_view one) { return equals_ignoring_case(one, name); });
}

// In the letter case that the user has begun.
Words spell_keywords(Words keywords, std::string_view typed) {
  const bool is_lower = !typed.empty() && std::islower(static_cast<unsigned char>(typed[0])) != 0;
  for (std::string& word : keywords) word = (is_lower ? to_lower(word) : to_upper(word)) + ' ';
  return keywords;
}

Words matching(Words words, std::string_view typed) {
  std::erase_if(words, [&](std::string_view word) {
    if (make_printable(word).text != word) return true;
    if (word.starts_with('"')) word.remove_prefix(1);
    return !equals_ignoring_case(word.substr(0, typed.size()), typed);
  });
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

}  // namespace

Completions SqlCompleter::complete(std::string_view text, size_t cursor) {
  const std::optional<CursorContext> context = context_at(text, cursor);
  if (!context) return {};
  const std::string& typed = context->typed;
  if (reserved_.empty()) {
    reserved_ =
        ask("SELECT keyword_name FROM duckdb_keywords() "
            "WHERE keyword_category IN ('reserved', 'type_function')");
  }
  Words words = matching(names_for(*context), typed);
  const bool is_bare =
      context->qualifier.empty() && !typed.empty() && text[context->start] == typed[0];
  if (is_bare && (words.empty() || context->wanted == Wanted::Other)) {
    words.append_range(spell_keywords(split(kKeywords, ' '), typed));
    words.append_range(spell_keywords(reserved_, typed));
    words = matching(std::move(words), typed);
  }
  if (is_bare && words.empty()) {
    if (functions_.empty())
      functions_ = ask("SELECT DISTINCT function_name || '(' FROM duckdb_functions()");
    words = matching(functions_, typed);
  }
  return {.start = context->start, .words = std::move(words)};
}

Words SqlCompleter::names_for(const CursorContext& context) {
  switch (context.wanted) {
    case Wanted::Statement: return spell_keywords(split(kStatements, ' '), context.typed);
    case Wanted::Namespace: return spell(namespaces_in(context.qualifier));
    case Wanted::Relation: return relations_in(context.qualifier);
    case Wanted::Procedure: return context.qualifier.empty() ? Words{"system."} : procedure_names();
    case Wanted::Other: return spell(columns_for(context));
  }
  std::unreachable();
}

Words SqlCompleter::namespaces_in(const Namespace& parent) {
  Words names = ask("SHOW NAMESPACES" + in(parent));
  for (std::string& name : names) name = parse_dotted_name(name).back();
  return names;
}

Words SqlCompleter::tables_in(const Namespace& parent) {
  Words names = ask("SHOW TABLES" + in(parent), 1);
  names.append_range(ask("SHOW VIEWS" + in(parent), 1));
  if (!parent.empty()) return names;
  names.append_range(
      ask("SELECT table_name FROM information_schema.tables WHERE table_catalog = 'temp'"));
  return names;
}

Words SqlCompleter::relations_in(const Namespace& parent) {
  Words names = spell(tables_in(parent));
  names.append_range(spell(namespaces_in(parent), "."));
  if (parent.empty()) return names;
  const Namespace above(parent.begin(), parent.end() - 1);
  if (!has_name(ask("SHOW TABLES" + in(above), 1), parent.back())) return names;
  // The parent is a table, and these are its parts.
  names.append_range(table_parts());
  // Reading its refs would make any rival's commit to it a conflict.
  if (connection_.in_transaction()) return names;
  names.append_range(
      spell(ask(format_text("SELECT lower(type) || '_' || name FROM {}.refs", sql_name(parent)))));
  return names;
}

Words SqlCompleter::columns_for(const CursorContext& context) {
  std::vector<std::vector<std::string>> tables;
  for (const auto& [name, alias] : context.relations) {
    const auto is_named = [&](const std::string& as) {
      return equals_ignoring_case(context.qualifier.back(), as);
    };
    if (context.qualifier.empty() || is_named(alias) || is_named(name.back()))
      tables.push_back(name);
  }
  if (tables.empty() && !context.qualifier.empty()) tables.push_back(context.qualifier);
  if (tables.empty()) {
    for (const std::string& name : tables_in({})) {
      if (tables.size() < kMostGuessedTables) tables.push_back({name});
    }
  }
  Words columns;
  for (const auto& table : tables) {
    // Describing a table's part counts as reading the table.
    const bool is_part = table.size() > 1 && has_name(table_parts(), table.back());
    if (is_part && connection_.in_transaction()) continue;
    columns.append_range(ask("DESCRIBE " + sql_name(table)));
  }
  return columns;
}

Words SqlCompleter::spell(const Words& names, std::string_view ending) {
  Words spelled;
  for (const std::string& name : names) {
    const bool is_reserved = std::ranges::contains(reserved_, to_lower(name));
    spelled.push_back(is_reserved ? sql::quote_name(name) : sql::readable_name(name));
    spelled.back() += ending;
  }
  return spelled;
}

Words SqlCompleter::ask(const std::string& query, int column) {
  Words values;
  try {
    connection_.run(query, [&](const SqlResult& result) {
      while (const Batch batch = next_batch(*result.rows)) {
        for (int64_t row = 0; row < batch->num_rows(); ++row) {
          append_cell(values.emplace_back(), *batch->column(column), row);
        }
      }
    });
  } catch (const Error&) {
    return {};
  }
  return values;
}

}  // namespace bergy::cli
