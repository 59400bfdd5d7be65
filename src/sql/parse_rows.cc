#include "sql/parser.h"

namespace bergy::sql {
namespace {

void parse_target(Cursor& in, ChangeRows& change) {
  const size_t start = in.position();
  change.table = in.name();
  if (in.accept("AS") || (in.peek().is_name() && !in.peek().is_any("WHERE SET USING"))) {
    in.identifier();
  }
  change.target = in.since(start);
}

// What DuckDB would call a source that is no table of the catalog.
std::string name_of_source(const Tokens& source) {
  Cursor in(source);
  std::string name = "source";
  if (in.peek().is_name()) {
    name = in.name().parts.back();
  } else if (!in.at("(")) {
    in.take();
  }
  if (in.at("(")) in.bracketed();
  in.accept("AS");
  return in.peek().is_name() ? in.identifier() : name;
}

void parse_assignments(Cursor& in, WhenClause& clause, std::string_view stop_words) {
  do {
    clause.columns.push_back(in.name());
    in.expect("=");
    clause.values.push_back(in.value(stop_words));
  } while (in.accept(","));
}

void parse_inserted_values(Cursor& in, WhenClause& clause) {
  if (in.accept("(")) {
    do {
      clause.columns.push_back(in.name());
    } while (in.accept(","));
    in.expect(")");
  }
  if (!in.accept("VALUES (")) in.fail_expected(clause.columns.empty() ? "* or VALUES" : "VALUES");
  do {
    clause.values.push_back(in.value());
  } while (in.accept(","));
  in.expect(")");
}

Match parse_match(Cursor& in) {
  if (in.accept("MATCHED")) return Match::Both;
  if (!in.accept("NOT MATCHED")) in.fail_expected("MATCHED or NOT MATCHED");
  if (in.accept("BY SOURCE")) return Match::TargetOnly;
  in.accept("BY TARGET");
  return Match::SourceOnly;
}

WhenClause parse_when(Cursor& in) {
  WhenClause clause{.place = in.peek()};
  in.expect("WHEN");
  clause.match = parse_match(in);
  if (in.accept("AND")) clause.condition = in.expression("THEN");
  in.expect("THEN");
  if (clause.match == Match::SourceOnly) {
    in.expect("INSERT");
    clause.action = RowAction::Insert;
    clause.copies_source = in.accept("*");
    if (!clause.copies_source) parse_inserted_values(in, clause);
  } else if (!in.accept("DELETE")) {
    if (!in.accept("UPDATE SET")) in.fail_expected("UPDATE SET or DELETE");
    clause.action = RowAction::Update;
    clause.copies_source = clause.match == Match::Both && in.accept("*");
    if (!clause.copies_source) parse_assignments(in, clause, "WHEN");
  }
  return clause;
}

void parse_merge(Cursor& in, ChangeRows& merge) {
  in.expect("USING");
  merge.source = in.expression("ON WHEN");
  merge.source_name = name_of_source(merge.source);
  in.expect("ON");
  merge.on = in.expression("WHEN");
  do {
    const WhenClause clause = parse_when(in);
    for (const WhenClause& earlier : merge.clauses) {
      if (earlier.match != clause.match || !earlier.condition.empty()) continue;
      fail_at(clause.place, "no row can reach this clause",
              "An earlier one of its kind has no condition.");
    }
    merge.clauses.push_back(clause);
  } while (!in.at_end());
}

}  // namespace

ChangeRows parse_row_change(Cursor& in) {
  ChangeRows change{.with = in.since(0)};
  const Token verb = in.take();
  if (!verb.is("UPDATE")) in.expect(verb.is("MERGE") ? "INTO" : "FROM");
  parse_target(in, change);
  if (verb.is("MERGE")) {
    parse_merge(in, change);
  } else {
    WhenClause clause{.place = verb};
    change.command = RowCommand::Delete;
    if (verb.is("UPDATE")) {
      change.command = RowCommand::Update;
      clause.action = RowAction::Update;
      in.expect("SET");
      parse_assignments(in, clause, "WHERE");
    }
    if (in.accept("WHERE")) clause.condition = in.expression();
    change.clauses.push_back(std::move(clause));
  }
  change.whole = in.since(0);
  return change;
}

ChangeRows parse_truncate(Cursor& in) {
  ChangeRows change{.command = RowCommand::Delete, .clauses = {{.place = in.peek()}}};
  in.accept("TABLE");
  const size_t start = in.position();
  change.table = in.name();
  change.target = in.since(start);
  change.whole = in.since(0);
  return change;
}

}  // namespace bergy::sql
