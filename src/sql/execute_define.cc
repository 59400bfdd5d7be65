#include "sql/assignment.h"
#include "sql/execute.h"
#include "sql/query_outline.h"
#include "sql/results.h"
#include "sql/translation.h"

namespace bergy::sql {
namespace {

std::string_view noun(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Table: return "table";
    case ObjectKind::View: return "view";
    case ObjectKind::Namespace: break;
  }
  return "namespace";
}

SqlResult status(std::string_view verb, ObjectKind kind, const std::string& name) {
  return {.status = format_text("{} {} {}", verb, noun(kind), name)};
}

Schema numbered(std::vector<Field> fields) {
  int32_t last_id = 0;
  return assign_fresh_ids({.fields = std::move(fields)}, last_id);
}

int format_version_for(const CreateTable& create, const std::optional<Table>& replaced) {
  const int otherwise = replaced ? replaced->metadata()->format_version : kDefaultFormatVersion;
  const int64_t version = integer_property(create.properties, "format-version", otherwise);
  return static_cast<int>(std::clamp<int64_t>(version, 1, kLatestFormatVersion));
}

std::vector<Field> declared_columns(Query& query, const CreateTable& create) {
  std::vector<Field> fields;
  for (const ColumnDefinition& column : create.columns) {
    Field& field = fields.emplace_back(column.field);
    field.write_default = evaluate_default(query, column.default_value, field);
    field.initial_default = field.write_default;
  }
  return fields;
}

// A view whose query has a `*` finds its columns by name, so the stored SQL does the renaming.
std::string view_sql(const CreateView& create, const RowSource& source) {
  const std::string sql = text_of(create.query);
  if (create.columns.empty() || !outline_query(create.query).has_star()) return sql;
  std::vector<std::string> columns;
  for (size_t i = 0; i < create.columns.size(); ++i) {
    columns.push_back(quote_name(source.columns[i].name) + " AS " +
                      quote_name(create.columns[i].name));
  }
  return format_text("SELECT {} FROM ({})", join(columns, ", "), sql);
}

Schema view_schema(Query& query, const CreateView& create, const RowSource& source) {
  std::vector<Field> fields = infer_columns(query, source, kLatestFormatVersion);
  if (!create.columns.empty() && create.columns.size() != fields.size()) {
    fail_at(source.place, format_text("the view names {} columns, but its query has {}",
                                      create.columns.size(), fields.size()));
  }
  for (size_t i = 0; i < create.columns.size(); ++i) {
    fields[i].name = create.columns[i].name;
    fields[i].doc = create.columns[i].doc;
  }
  Schema schema = numbered(std::move(fields));
  validate(schema, kLatestFormatVersion);
  return schema;
}

void drop_object(Session& session, const Drop& drop) {
  Catalog& catalog = session.catalog();
  switch (drop.kind) {
    case ObjectKind::Table: catalog.drop_table(session.identify(drop.name), drop.purge); break;
    case ObjectKind::View: catalog.drop_view(session.identify(drop.name)); break;
    case ObjectKind::Namespace: catalog.drop_namespace(session.identify_namespace(drop.name));
  }
}

std::string full_name(Session& session, ObjectKind kind, const Name& name) {
  return kind == ObjectKind::Namespace ? to_dotted_name(session.identify_namespace(name))
                                       : to_string(session.identify(name));
}

void alter_view_properties(Session& session, const AlterProperties& alter) {
  const Identifier name = session.identify(alter.name);
  const ViewMetadataPtr view = session.catalog().view(name);
  session.catalog().create_view(name,
                                {.schema = view->schema(),
                                 .representations = view->version().representations,
                                 .default_namespace = view->version().default_namespace,
                                 .properties = alter.set,
                                 .removed_properties = alter.remove},
                                IfExists::Replace);
}

}  // namespace

Value evaluate_default(Query& query, const Tokens& expression, const Field& column) {
  if (expression.empty()) return {};
  for (Cursor in(expression); !in.at_end(); in.take()) {
    const Token& token = in.peek();
    if (token.kind != TokenKind::Word) continue;
    const bool is_call = in.peek(1).is("(") && !token.is_any("CAST DECIMAL NUMERIC VARCHAR ROW");
    const std::string word = to_lower(token.text);
    if (is_call || token.is("SELECT") || word.starts_with("current_") ||
        word.starts_with("local")) {
      fail_at(token, format_text("the default of the column '{}' must be a constant", column.name),
              "Iceberg stores a default's value, not its expression.");
    }
  }
  return evaluate(query, expression, column);
}

SqlResult execute(Query& query, const CreateTable& statement) {
  Session& session = query.session();
  const Identifier name = session.identify(statement.name);
  std::optional<Table> existing;
  if (statement.must_exist) {
    existing = session.table(statement.name);
  } else if (statement.if_exists != IfExists::Fail) {
    existing = session.catalog().find_table(name);
  }
  if (existing && statement.if_exists == IfExists::Keep) {
    return status("Kept the existing", ObjectKind::Table, to_string(name));
  }

  std::vector<Field> columns = declared_columns(query, statement);
  CreateOptions options{.if_exists = statement.if_exists};
  if (!statement.query.empty()) {
    const RowSource source = prepare_source(query, statement.query);
    if (columns.empty()) {
      columns = infer_columns(query, source, format_version_for(statement, existing));
    }
    options.rows = read_assigned(query, assign(source, columns), columns);
  }
  const Table table = session.catalog().create_table(name,
                                                     {.schema = numbered(std::move(columns)),
                                                      .partition_by = statement.partition_by,
                                                      .properties = statement.properties,
                                                      .location = statement.location},
                                                     options);
  SqlResult result = status(existing ? "Replaced" : "Created", ObjectKind::Table, to_string(name));
  if (options.rows) {
    const SnapshotPtr head = table.metadata()->head();
    result.status +=
        " with " + count_rows(head ? head->summary.count("added-records").value_or(0) : 0);
  }
  return result;
}

SqlResult execute(Query& query, const CreateView& statement) {
  Session& session = query.session();
  const Identifier name = session.identify(statement.name);
  const bool exists = session.catalog().find_view(name) != nullptr;
  if (exists && statement.if_exists == IfExists::Keep) {
    return status("Kept the existing", ObjectKind::View, to_string(name));
  }
  const RowSource source = prepare_source(query, statement.query, name);
  const ViewDefinition definition{.schema = view_schema(query, statement, source),
                                  .representations = {{.sql = view_sql(statement, source),
                                                       .dialect = std::string(kViewDialect)}},
                                  .default_namespace = session.current_namespace(),
                                  .properties = statement.properties};
  session.catalog().create_view(name, definition, statement.if_exists);
  return status(exists ? "Replaced" : "Created", ObjectKind::View, to_string(name));
}

SqlResult execute(Query& query, const CreateNamespace& statement) {
  Session& session = query.session();
  const Namespace name = session.identify_namespace(statement.name);
  try {
    session.catalog().create_namespace(name, statement.properties);
  } catch (const Error& error) {
    if (!statement.if_not_exists || error.kind() != ErrorKind::AlreadyExists) throw;
    return status("Kept the existing", ObjectKind::Namespace, to_dotted_name(name));
  }
  return status("Created", ObjectKind::Namespace, to_dotted_name(name));
}

SqlResult execute(Query& query, const Drop& statement) {
  Session& session = query.session();
  if (statement.kind != ObjectKind::Namespace && session.is_temporary(statement.name)) {
    return execute(query, EngineStatement{statement.whole});
  }
  if (statement.kind == ObjectKind::View && session.drop_changelog_view(statement.name)) {
    return status("Dropped", statement.kind, statement.name.parts[0]);
  }
  const std::string name = full_name(session, statement.kind, statement.name);
  try {
    drop_object(session, statement);
  } catch (const Error& error) {
    if (statement.if_exists && error.kind() == ErrorKind::NotFound) {
      return status("There is no", statement.kind, name);
    }
    throw located(error, statement.name.place);
  }
  return status("Dropped", statement.kind, name);
}

SqlResult execute(Query& query, const Rename& statement) {
  Session& session = query.session();
  const Identifier from = session.identify(statement.from);
  const Identifier to = session.identify(statement.to.parts, from.levels);
  if (statement.kind == ObjectKind::View) {
    session.catalog().rename_view(from, to);
  } else {
    session.catalog().rename_table(from, to);
  }
  return status("Renamed", statement.kind, to_string(from) + " to " + to_string(to));
}

SqlResult execute(Query& query, const AlterProperties& statement) {
  Session& session = query.session();
  switch (statement.kind) {
    case ObjectKind::Table:
      session.table(statement.name).update_properties(statement.set, statement.remove);
      break;
    case ObjectKind::View: alter_view_properties(session, statement); break;
    case ObjectKind::Namespace:
      session.catalog().update_namespace_properties(session.identify_namespace(statement.name),
                                                    statement.set, statement.remove);
  }
  return status("Altered", statement.kind, full_name(session, statement.kind, statement.name));
}

}  // namespace bergy::sql
