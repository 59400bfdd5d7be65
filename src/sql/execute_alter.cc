#include "sql/execute.h"

namespace bergy::sql {
namespace {

constexpr std::string_view kDistributionMode = "write.distribution-mode";

SqlResult altered(const Table& table) {
  return {.status = "Altered table " + to_string(table.name())};
}

// With its default evaluated; nothing when it is not needed.
std::optional<SchemaChange> complete(Query& query, const Schema& schema,
                                     const ColumnChange& given) {
  SchemaChange change = given.change;
  if (auto* add = std::get_if<AddColumn>(&change)) {
    ColumnPath path = add->parent;
    path.push_back(add->field.name);
    if (given.only_if_needed && schema.find(path) != nullptr) return std::nullopt;
    add->field.write_default = evaluate_default(query, given.default_value, add->field);
    add->field.initial_default = add->field.write_default;
  } else if (const auto* drop = std::get_if<DropColumn>(&change)) {
    if (given.only_if_needed && schema.find(drop->column) == nullptr) return std::nullopt;
  } else if (auto* set = std::get_if<SetColumnDefault>(&change)) {
    set->write_default = evaluate_default(query, given.default_value, schema.field(set->column));
  }
  return change;
}

std::string_view noun(RefKind kind) { return kind == RefKind::Branch ? "branch" : "tag"; }

}  // namespace

SqlResult execute(Query& query, const AlterColumns& statement) {
  Table table = query.session().table(statement.table);
  const Schema schema = table.schema();
  std::vector<SchemaChange> changes;
  for (const ColumnChange& given : statement.changes) {
    const auto change = with_place(given.place, [&] { return complete(query, schema, given); });
    if (change) changes.push_back(*change);
  }
  with_place(statement.changes.front().place, [&] { table.update_schema(changes); });
  return altered(table);
}

SqlResult execute(Query& query, const DropIdentifierFields& statement) {
  Table table = query.session().table(statement.table);
  const Schema schema = table.schema();
  std::vector<int32_t> kept = schema.identifier_field_ids;
  for (const Name& column : statement.columns) {
    const int32_t id = with_place(column.place, [&] { return schema.field(column.parts).id; });
    if (std::erase(kept, id) == 0) {
      fail_at(column.place, format_text("'{}' is not an identifier field", schema.name_of(id)));
    }
  }
  SetIdentifierFields change;
  for (const int32_t id : kept) {
    ColumnPath& path = change.columns.emplace_back();
    for (const Field* field : schema.ancestry(id)) path.push_back(field->name);
  }
  table.update_schema({change});
  return altered(table);
}

SqlResult execute(Query& query, const AlterPartitioning& statement) {
  Table table = query.session().table(statement.table);
  table.update_spec(statement.changes);
  return altered(table);
}

SqlResult execute(Query& query, const AlterWriteOrder& statement) {
  Table table = query.session().table(statement.table);
  table.set_sort_order(statement.order_by);
  const std::string mode = text_property(table.metadata()->properties, kDistributionMode);
  if (!statement.distribution.empty() && statement.distribution != mode) {
    table.update_properties({{std::string(kDistributionMode), statement.distribution}});
  }
  return altered(table);
}

SqlResult execute(Query& query, const AlterLocation& statement) {
  Table table = query.session().table(statement.table);
  table.set_location(statement.location);
  return altered(table);
}

SqlResult execute(Query& query, const CreateRef& statement) {
  Table table = query.session().table(statement.table);
  std::string_view verb = "Created";
  if (table.metadata()->head(statement.name)) {
    verb = statement.options.if_exists == IfExists::Keep ? "Kept the existing" : "Replaced";
  }
  if (statement.kind == RefKind::Branch) {
    table.create_branch(statement.name, statement.options);
  } else {
    table.create_tag(statement.name, statement.options);
  }
  return {.status = format_text("{} {} {} of {}", verb, noun(statement.kind), statement.name,
                                to_string(table.name()))};
}

SqlResult execute(Query& query, const DropRef& statement) {
  Table table = query.session().table(statement.table);
  std::string_view verb = "Dropped";
  if (statement.if_exists && !table.metadata()->head(statement.name)) {
    verb = "There is no";
  } else if (statement.kind == RefKind::Branch) {
    table.drop_branch(statement.name);
  } else {
    table.drop_tag(statement.name);
  }
  return {.status = format_text("{} {} {} of {}", verb, noun(statement.kind), statement.name,
                                to_string(table.name()))};
}

}  // namespace bergy::sql
