#include "sql/parser.h"
#include "sql/type_names.h"

namespace bergy::sql {
namespace {

IfExists parse_if_exists(Cursor& in, bool replace) {
  const Token place = in.peek();
  if (!in.accept("IF NOT EXISTS")) return replace ? IfExists::Replace : IfExists::Fail;
  if (replace) fail_at(place, "REPLACE and IF NOT EXISTS cannot go together");
  return IfExists::Keep;
}

void add_properties(Cursor& in, Properties& properties) {
  for (auto& [key, value] : in.properties()) properties[key] = std::move(value);
}

Tokens parse_query(Cursor& in) {
  if (in.at_end()) in.fail_expected("a query");
  return in.rest();
}

void refuse_constraint(const Cursor& in) {
  if (in.at("PRIMARY KEY") || in.at("FOREIGN KEY") || in.at("UNIQUE (") || in.at("CHECK (")) {
    fail_at(in.peek(), "Iceberg tables have no constraints but NOT NULL",
            "ALTER TABLE ... SET IDENTIFIER FIELDS records a key, without enforcing it.",
            ErrorKind::Unsupported);
  }
}

std::vector<ColumnDefinition> parse_columns(Cursor& in) {
  std::vector<ColumnDefinition> columns;
  do {
    refuse_constraint(in);
    std::string name = in.identifier();
    columns.push_back(parse_column_definition(in, std::move(name)));
  } while (in.accept(",") && !in.at(")"));
  if (!in.accept(")")) in.fail_expected("',' or ')'");
  return columns;
}

std::vector<std::string> parse_partitioning(Cursor& in) {
  std::vector<std::string> terms;
  in.expect("(");
  do {
    const Tokens term = in.expression();
    terms.push_back(text_of(term));
    with_place(term[0], [&] { parse_term(terms.back()); });
  } while (in.accept(","));
  in.expect(")");
  return terms;
}

void parse_provider(Cursor& in, Properties& properties) {
  if (in.peek().is_any("parquet orc avro")) {
    properties["write.format.default"] = to_lower(in.take().text);
  } else if (!in.accept("iceberg")) {
    in.fail_expected("iceberg, parquet, orc or avro");
  }
}

CreateTable parse_create_table(Cursor& in, bool replace) {
  CreateTable create{.if_exists = parse_if_exists(in, replace)};
  create.name = in.name();
  if (in.accept("(")) create.columns = parse_columns(in);
  while (!in.at_end()) {
    if (in.accept("USING")) {
      parse_provider(in, create.properties);
    } else if (in.accept("PARTITIONED BY")) {
      create.partition_by = parse_partitioning(in);
    } else if (in.accept("LOCATION")) {
      create.location = in.string();
    } else if (in.accept("COMMENT")) {
      create.properties["comment"] = in.string();
    } else if (in.accept("TBLPROPERTIES")) {
      add_properties(in, create.properties);
    } else if (in.accept("AS")) {
      create.query = parse_query(in);
    } else {
      in.fail_expected("USING, PARTITIONED BY, LOCATION, COMMENT, TBLPROPERTIES or AS");
    }
  }
  if (create.columns.empty() && create.query.empty()) in.fail_expected("columns or AS and a query");
  return create;
}

CreateView parse_create_view(Cursor& in, bool replace) {
  CreateView create{.if_exists = parse_if_exists(in, replace)};
  create.name = in.name();
  if (in.accept("(")) {
    do {
      create.columns.push_back({.name = in.identifier()});
      if (in.accept("COMMENT")) create.columns.back().doc = in.string();
    } while (in.accept(","));
    in.expect(")");
  }
  while (!in.accept("AS")) {
    if (in.accept("COMMENT")) {
      create.properties["comment"] = in.string();
    } else if (in.accept("TBLPROPERTIES")) {
      add_properties(in, create.properties);
    } else {
      in.fail_expected("COMMENT, TBLPROPERTIES or AS");
    }
  }
  create.query = parse_query(in);
  return create;
}

CreateNamespace parse_create_namespace(Cursor& in) {
  CreateNamespace create{.if_not_exists = in.accept("IF NOT EXISTS")};
  create.name = in.name();
  while (!in.at_end()) {
    if (in.accept("COMMENT")) {
      create.properties["comment"] = in.string();
    } else if (in.accept("LOCATION")) {
      create.properties["location"] = in.string();
    } else if (in.accept("WITH PROPERTIES") || in.accept("WITH DBPROPERTIES")) {
      add_properties(in, create.properties);
    } else {
      in.fail_expected("COMMENT, LOCATION or WITH PROPERTIES");
    }
  }
  return create;
}

}  // namespace

ColumnDefinition parse_column_definition(Cursor& in, std::string name) {
  ColumnDefinition column{.field = {.name = std::move(name), .type = parse_type(in)}};
  while (true) {
    refuse_constraint(in);
    if (in.accept("NOT NULL")) {
      column.field.required = true;
    } else if (in.accept("DEFAULT")) {
      column.default_value = in.expression("NOT COMMENT FIRST AFTER PRIMARY");
    } else if (in.accept("COMMENT")) {
      column.field.doc = in.string();
    } else if (!in.accept("NULL")) {
      return column;
    }
  }
}

Statement parse_create(Cursor& in) {
  const bool replace = in.accept("OR REPLACE");
  if (in.accept("TABLE")) return parse_create_table(in, replace);
  if (in.accept("VIEW")) return parse_create_view(in, replace);
  if (!replace && in.accept_any("NAMESPACE SCHEMA DATABASE")) return parse_create_namespace(in);
  if (!in.peek().is_any("TEMP TEMPORARY MACRO FUNCTION TYPE SEQUENCE SECRET")) {
    in.fail_expected("TABLE, VIEW, NAMESPACE, TEMPORARY or MACRO");
  }
  in.rest();
  return EngineStatement{in.since(0)};
}

Statement parse_replace_table(Cursor& in) {
  CreateTable create = parse_create_table(in, true);
  create.must_exist = true;
  return create;
}

}  // namespace bergy::sql
