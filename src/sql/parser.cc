#include "sql/parser.h"

namespace bergy::sql {
namespace {

constexpr std::string_view kQueryWords = "SELECT WITH FROM VALUES TABLE PIVOT UNPIVOT SUMMARIZE";

[[noreturn]] void refuse(const Token& place, std::string_view what, std::string hint) {
  fail_at(place, format_text("{} is not supported", what), std::move(hint), ErrorKind::Unsupported);
}

// Moves past WITH and its definitions, to the statement that they serve.
void skip_with_clause(Cursor& in) {
  if (!in.accept("WITH")) return;
  bool after_bracket = false;
  while (!in.at_end() && !(after_bracket && !in.peek().is_any(", AS USING"))) {
    after_bracket = in.peek().opens();
    if (after_bracket) {
      in.bracketed();
    } else {
      in.take();
    }
  }
}

std::vector<PartitionValue> parse_partition_values(Cursor& in) {
  std::vector<PartitionValue> values;
  do {
    PartitionValue value{.column = in.name()};
    if (in.accept("=")) value.value = in.expression();
    values.push_back(std::move(value));
  } while (in.accept(","));
  in.expect(")");
  return values;
}

bool at_column_list(const Cursor& in) {
  return in.at("(") && in.peek(1).is_name() && in.peek(2).is_any(", )");
}

Insert parse_insert(Cursor& in, const Tokens& with_clause, const Tokens& whole) {
  Insert insert{.overwrite = in.accept("OVERWRITE"), .whole = whole};
  if (!in.accept("INTO") && !insert.overwrite) in.fail_expected("INTO or OVERWRITE");
  in.accept("TABLE");
  insert.table = in.name();
  if (in.accept("PARTITION (")) insert.partition = parse_partition_values(in);
  insert.by_name = in.accept("BY NAME");
  if (!insert.by_name) in.accept("BY POSITION");
  if (!insert.by_name && at_column_list(in)) {
    in.take();
    do {
      insert.columns.push_back(in.name());
    } while (in.accept(","));
    in.expect(")");
  }
  if (in.accept("DEFAULT VALUES")) return insert;
  if (!in.at("(") && !in.peek().is_any(kQueryWords)) in.fail_expected("VALUES or a query");
  insert.query = with_clause;
  insert.query.append_range(in.rest());
  return insert;
}

std::optional<Drop> parse_drop(Cursor& in, const Tokens& whole) {
  const auto kind = accept_object_kind(in);
  if (!kind) return std::nullopt;
  Drop drop{.kind = *kind, .if_exists = in.accept("IF EXISTS"), .whole = whole};
  drop.name = in.name();
  drop.purge = *kind == ObjectKind::Table && in.accept("PURGE");
  if (in.at("CASCADE")) refuse(in.peek(), "CASCADE", "Drop each table and view by name.");
  in.accept("RESTRICT");
  return drop;
}

ShowObjects parse_show_objects(Cursor& in, ObjectKind kind) {
  ShowObjects show{.kind = kind};
  if (in.accept_any("IN FROM")) show.parent = in.name();
  if (in.accept("LIKE") || !in.at_end()) show.pattern = in.string();
  return show;
}

Statement parse_show(Cursor& in) {
  if (in.accept("TABLES")) return parse_show_objects(in, ObjectKind::Table);
  if (in.accept("VIEWS")) return parse_show_objects(in, ObjectKind::View);
  if (in.accept_any("NAMESPACES SCHEMAS DATABASES")) {
    return parse_show_objects(in, ObjectKind::Namespace);
  }
  if (in.accept("CURRENT NAMESPACE")) return ShowCurrentNamespace{};
  if (in.accept("CREATE TABLE") || in.accept("CREATE VIEW")) return ShowCreate{in.name()};
  if (in.accept("COLUMNS IN") || in.accept("COLUMNS FROM")) {
    return DescribeRelation{.name = in.name(), .extended = false};
  }
  if (!in.accept("TBLPROPERTIES")) {
    in.fail_expected("TABLES, VIEWS, NAMESPACES, COLUMNS IN, TBLPROPERTIES or CREATE TABLE");
  }
  ShowProperties show{.name = in.name()};
  if (in.accept("(")) {
    show.key = in.key();
    in.expect(")");
  }
  return show;
}

// Nothing when what is described is a query or a file.
std::optional<Statement> parse_describe(Cursor& in) {
  std::optional<ObjectKind> kind;
  if (in.peek(1).is_name()) kind = accept_object_kind(in);
  const bool extended = in.peek(1).is_name() && in.accept_any("EXTENDED FORMATTED");
  if (kind == ObjectKind::Namespace) return DescribeNamespace{in.name()};
  if (!in.peek().is_name() || in.peek().is_any(kQueryWords)) return std::nullopt;
  return DescribeRelation{.name = in.name(), .extended = extended};
}

// Nothing when the setting is DuckDB's.
std::optional<Set> parse_set(Cursor& in, bool reset) {
  if (in.at_end() && !reset) return Set{};
  in.accept_any("SESSION LOCAL GLOBAL");
  Set set{.place = in.peek()};
  set.key = to_lower(in.key());
  if (set.key.contains("arrow") || set.key == "errors_as_json") {
    refuse(set.place, format_text("changing '{}'", set.key), "Bergy relies on it to read results.");
  }
  if (!set.key.contains('.') && set.key != "merge_schema") return std::nullopt;
  if (reset) {
    set.action = Set::Action::Reset;
  } else if (in.accept_any("= TO")) {
    set.action = Set::Action::Assign;
    const Tokens value = in.rest();
    set.value = value.size() == 1 ? value[0].value() : text_of(value);
  }
  return set;
}

// Nothing for a bare name, which is one of DuckDB's functions.
std::optional<Call> parse_call(Cursor& in) {
  Call call{.procedure = in.name()};
  if (call.procedure.parts.size() == 1) return std::nullopt;
  in.expect("(");
  if (in.accept(")")) return call;
  do {
    Call::Argument argument{.place = in.peek()};
    if (in.peek().is_name() && in.peek(1).is("=") && in.peek(2).is(">")) {
      argument.name = to_lower(in.identifier());
      in.expect("= >");
    }
    argument.value = in.expression();
    call.arguments.push_back(std::move(argument));
  } while (in.accept(","));
  in.expect(")");
  return call;
}

Explain parse_explain(Cursor& in) {
  const bool analyze = in.accept_any("ANALYZE ANALYSE");
  const bool has_options = in.at("(") && in.peek(1).is_any("FORMAT ANALYZE");
  if (has_options) in.bracketed();
  Explain explain{.command = in.since(0)};
  if (in.at_end()) in.fail_expected("a query");
  const Token place = in.peek();
  if (place.is("EXPLAIN")) in.fail_expected("a query");
  const Statement inner = parse_statement(in.rest());
  if (const auto* query = std::get_if<EngineStatement>(&inner)) {
    explain.query = query->tokens;
  } else if (const auto* insert = std::get_if<Insert>(&inner); insert != nullptr && !analyze) {
    explain.query = insert->query;
  } else if (const auto* change = std::get_if<ChangeRows>(&inner); change != nullptr && !analyze) {
    explain.change = *change;
  }
  if (explain.query.empty() && !explain.change) {
    refuse(place, "EXPLAIN of this statement", "Explain its query alone.");
  }
  return explain;
}

Begin parse_begin(Cursor& in) {
  in.accept_any("TRANSACTION WORK");
  if (!in.accept("ISOLATION LEVEL") || in.accept("SERIALIZABLE")) return {};
  if (!in.accept("SNAPSHOT") && !in.accept("REPEATABLE READ")) {
    in.fail_expected("SERIALIZABLE or SNAPSHOT");
  }
  return {Isolation::Snapshot};
}

Statement parse_end(Cursor& in) {
  const bool commits = in.take().is_any("COMMIT END");
  in.accept_any("TRANSACTION WORK");
  return commits ? Statement(Commit{}) : Rollback{};
}

// DuckDB would run it on its own catalog, which holds none of our tables.
void refuse_copy_from(Cursor in) {
  if (in.accept("COPY") && in.peek().is_name()) {
    in.name();
    if (in.at("(")) in.bracketed();
    if (in.at("FROM")) {
      refuse(in.peek(), "COPY FROM", "Write INSERT INTO table SELECT * FROM read_csv('file').");
    }
  }
}

// Nothing when the statement is DuckDB's.
std::optional<Statement> parse_own_statement(Cursor& in, const Tokens& tokens) {
  skip_with_clause(in);
  refuse_copy_from(in);
  const Tokens with_clause = in.since(0);
  if (in.accept("INSERT")) return parse_insert(in, with_clause, tokens);
  if (in.peek().is_any("DELETE UPDATE MERGE")) return parse_row_change(in);
  if (!with_clause.empty()) return std::nullopt;
  if (in.accept("TRUNCATE")) return parse_truncate(in);
  if (in.accept("BEGIN") || in.accept("START TRANSACTION")) return parse_begin(in);
  if (in.peek().is_any("COMMIT END ROLLBACK ABORT")) return parse_end(in);
  if (in.accept("CREATE")) return parse_create(in);
  if (in.accept("REPLACE TABLE")) return parse_replace_table(in);
  if (in.accept("ALTER")) return parse_alter(in);
  if (in.accept("DROP")) return parse_drop(in, tokens);
  if (in.accept("SHOW")) return parse_show(in);
  if (in.accept_any("DESCRIBE DESC")) return parse_describe(in);
  if (in.accept("SET")) return parse_set(in, false);
  if (in.accept("RESET")) return parse_set(in, true);
  if (in.accept("CALL")) return parse_call(in);
  if (in.accept("EXPLAIN")) return parse_explain(in);
  if (in.accept("USE")) {
    if (in.peek(1).is_name()) in.accept_any("NAMESPACE SCHEMA DATABASE");
    return Use{in.name()};
  }
  return std::nullopt;
}

}  // namespace

std::optional<ObjectKind> accept_object_kind(Cursor& in) {
  if (in.accept("TABLE")) return ObjectKind::Table;
  if (in.accept("VIEW")) return ObjectKind::View;
  if (in.accept_any("NAMESPACE SCHEMA DATABASE")) return ObjectKind::Namespace;
  return std::nullopt;
}

Statement parse_statement(const Tokens& tokens) {
  Cursor in(tokens);
  std::optional<Statement> statement = parse_own_statement(in, tokens);
  if (!statement) return EngineStatement{tokens};
  in.expect_end();
  return *std::move(statement);
}

}  // namespace bergy::sql
