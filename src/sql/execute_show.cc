#include <fnmatch.h>

#include "data/arrow_types.h"
#include "format/value_codec.h"
#include "sql/execute.h"
#include "sql/results.h"
#include "sql/translation.h"
#include "sql/type_names.h"

namespace bergy::sql {
namespace {

// Spark's patterns: `*` is any text, `|` separates alternatives, and letter case does not count.
// SQL's `%` is taken too.
bool matches_pattern(const std::string& name, const std::string& pattern) {
  return std::ranges::any_of(split(to_lower(pattern), '|'), [&](std::string alternative) {
    std::ranges::replace(alternative, '%', '*');
    return fnmatch(alternative.c_str(), to_lower(name).c_str(), 0) == 0;
  });
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

// As it would follow DEFAULT; empty without one.
std::string default_text(const Field& field) {
  using enum TypeKind;
  if (field.write_default.is_null()) return "";
  const std::string text = format_value(field.type, field.write_default);
  const TypeKind kind = field.type.kind;
  if (kind == Binary || kind == Fixed) return "X" + quote_string(text);
  const bool is_bare = kind == Boolean || kind == Int || kind == Long || kind == Decimal;
  return is_bare ? text : quote_string(text);
}

std::string term_text(const TableMetadata& table, int32_t source_id, const Transform& transform) {
  ColumnPath path;
  for (const Field* field : table.schema().ancestry(source_id)) path.push_back(field->name);
  return to_string(Term{.column = path, .transform = transform});
}

std::string partitioning_text(const TableMetadata& table) {
  std::vector<std::string> terms;
  for (const PartitionField& field : table.spec().fields) {
    if (field.transform.kind == TransformKind::Void) continue;
    terms.push_back(term_text(table, field.source_id, field.transform));
  }
  return join(terms, ", ");
}

std::string order_text(const TableMetadata& table) {
  std::vector<std::string> terms;
  for (const SortField& field : table.sort_order().fields) {
    terms.push_back(
        format_text("{} {} NULLS {}", term_text(table, field.source_id, field.transform),
                    field.descending ? "DESC" : "ASC", field.nulls_first ? "FIRST" : "LAST"));
  }
  return join(terms, ", ");
}

std::string identifier_fields_text(const Schema& schema) {
  std::vector<std::string> names;
  for (const int32_t id : schema.identifier_field_ids) names.push_back(schema.name_of(id));
  return join(names, ", ");
}

Properties properties_of(const Relation& relation) {
  if (relation.view) return relation.view->properties;
  const TableMetadataPtr table = relation.table->metadata();
  Properties properties = table->properties;
  properties["format-version"] = std::to_string(table->format_version);
  return properties;
}

Schema schema_of(const Relation& relation) {
  if (relation.view) return relation.view->schema();
  if (!relation.metadata_table.empty()) {
    const TableScan scan(*relation.table, {}, relation.metadata_table, {}, relation.changes);
    return from_arrow(scan.columns(), kLatestFormatVersion);
  }
  if (relation.ref.empty()) return relation.table->schema();
  return relation.table->scan({.as_of = AtRef{relation.ref}}).schema();
}

std::string indented_list(const std::vector<std::string>& items) {
  return "(\n  " + join(items, ",\n  ") + ")";
}

std::string properties_clause(const Properties& properties) {
  std::vector<std::string> items;
  for (const auto& [key, value] : properties) {
    items.push_back(quote_string(key) + " = " + quote_string(value));
  }
  return items.empty() ? "" : "\nTBLPROPERTIES " + indented_list(items);
}

std::string comment_clause(const Field& field) {
  return field.doc.empty() ? "" : " COMMENT " + quote_string(field.doc);
}

std::string qualified_name(const Identifier& name) {
  std::string text;
  for (const std::string& level : name.levels) text += readable_name(level) + ".";
  return text + readable_name(name.name);
}

std::string create_table_text(const Relation& relation) {
  const TableMetadataPtr table = relation.table->metadata();
  std::vector<std::string> columns;
  for (const Field& field : table->schema().fields) {
    std::string column = readable_name(field.name) + " " + type_name(field.type);
    if (field.required) column += " NOT NULL";
    if (!field.write_default.is_null()) column += " DEFAULT " + default_text(field);
    columns.push_back(column + comment_clause(field));
  }
  std::string text = format_text("CREATE TABLE {} {}\nUSING iceberg", qualified_name(relation.name),
                                 indented_list(columns));
  if (table->spec().is_partitioned())
    text += "\nPARTITIONED BY (" + partitioning_text(*table) + ")";
  return text + "\nLOCATION " + quote_string(table->location) +
         properties_clause(properties_of(relation));
}

std::string create_view_text(const Relation& relation) {
  std::vector<std::string> columns;
  for (const Field& field : relation.view->schema().fields) {
    columns.push_back(readable_name(field.name) + comment_clause(field));
  }
  const ViewRepresentation* definition = find_sql(*relation.view);
  return format_text("CREATE VIEW {} {}{}\nAS {}", qualified_name(relation.name),
                     indented_list(columns), properties_clause(relation.view->properties),
                     definition == nullptr ? "" : definition->sql);
}

std::vector<std::pair<std::string, std::string>> details_of(const Relation& relation) {
  std::vector<std::pair<std::string, std::string>> details{{"Name", to_string(relation.name)}};
  if (relation.view) {
    details.emplace_back("Location", relation.view->location);
    for (const ViewRepresentation& definition : relation.view->version().representations) {
      details.emplace_back("SQL (" + definition.dialect + ")", definition.sql);
    }
  } else {
    const TableMetadataPtr table = relation.table->metadata();
    details.emplace_back("Location", table->location);
    details.emplace_back("Partitioned by", partitioning_text(*table));
    details.emplace_back("Ordered by", order_text(*table));
    details.emplace_back("Identifier fields", identifier_fields_text(table->schema()));
    details.emplace_back("Snapshot", table->head() ? std::to_string(table->head()->id) : "");
  }
  details.append_range(properties_of(relation));
  std::erase_if(details, [](const auto& detail) { return detail.second.empty(); });
  return details;
}

SqlResult key_value_result(const Properties& properties) {
  Rows rows;
  for (const auto& [key, value] : properties) rows.push_back({key, value});
  return result_of({{"key"}, {"value"}}, rows);
}

}  // namespace

SqlResult execute(Query& query, const ShowCurrentNamespace& /*statement*/) {
  Session& session = query.session();
  return result_of({{"catalog"}, {"namespace"}},
                   {{session.catalog().name(), to_dotted_name(session.current_namespace())}});
}

SqlResult execute(Query& query, const ShowObjects& statement) {
  Session& session = query.session();
  Namespace parent = statement.parent ? session.identify_namespace(*statement.parent) : Namespace();
  Rows rows;
  if (statement.kind == ObjectKind::Namespace) {
    for (const Namespace& name : session.catalog().list_namespaces(parent)) {
      if (matches_pattern(name.back(), statement.pattern)) rows.push_back({to_dotted_name(name)});
    }
    return result_of({{"namespace"}}, rows);
  }
  if (parent.empty()) parent = session.current_namespace();
  const bool tables = statement.kind == ObjectKind::Table;
  for (const Identifier& name :
       tables ? session.catalog().list_tables(parent) : session.catalog().list_views(parent)) {
    if (matches_pattern(name.name, statement.pattern)) {
      rows.push_back({to_dotted_name(name.levels), name.name, false});
    }
  }
  return result_of(
      {{"namespace"}, {tables ? "tableName" : "viewName"}, {"isTemporary", TypeKind::Boolean}},
      rows);
}

SqlResult execute(Query& query, const ShowProperties& statement) {
  Properties properties = properties_of(query.session().relation(statement.name));
  if (statement.key) {
    std::erase_if(properties, [&](const auto& entry) { return entry.first != *statement.key; });
  }
  return key_value_result(properties);
}

SqlResult execute(Query& query, const ShowCreate& statement) {
  const Relation relation = query.session().relation(statement.name);
  return result_of({{"createtab_stmt"}},
                   {{relation.view ? create_view_text(relation) : create_table_text(relation)}});
}

SqlResult execute(Query& query, const DescribeRelation& statement) {
  if (query.session().is_temporary(statement.name)) {
    return {.rows = query.run(SqlText("DESCRIBE " + quote_name(statement.name.parts[0])))};
  }
  const Relation relation = query.session().relation(statement.name);
  const Schema schema = schema_of(relation);
  Rows rows;
  for (const Field& field : schema.fields) {
    rows.push_back({field.name, type_name(field.type), text_or_null(field.doc), !field.required,
                    text_or_null(default_text(field))});
  }
  if (statement.extended) {
    for (const auto& [label, text] : details_of(relation)) {
      rows.push_back({"# " + label, text, Value(), Value(), Value()});
    }
  }
  return result_of(
      {{"col_name"}, {"data_type"}, {"comment"}, {"nullable", TypeKind::Boolean}, {"default"}},
      rows);
}

SqlResult execute(Query& query, const DescribeNamespace& statement) {
  Session& session = query.session();
  return key_value_result(
      session.catalog().namespace_properties(session.identify_namespace(statement.name)));
}

}  // namespace bergy::sql
