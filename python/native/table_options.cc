#include "table_options.h"

#include "to_python.h"

namespace bergy::python {

template <>
ScanOptions read_struct(nb::handle object) {
  const Members members(object);
  ScanOptions options;
  members("where", options.where)("select", options.select)("as_of", options.as_of);
  members("limit", options.limit);
  return options;
}

template <>
ChangeOptions read_struct(nb::handle object) {
  const Members members(object);
  ChangeOptions options;
  members("since", options.from)("until", options.to)("on", options.on);
  members.choice("feed", options.feed, {"appends", "changelog", "update_pairs", "net"});
  return options;
}

template <>
UpsertOptions read_struct(nb::handle object) {
  UpsertOptions options{.write = read_as<WriteOptions>(object)};
  Members{object}("on", options.on);
  return options;
}

template <>
PartitionOverwriteOptions read_struct(nb::handle object) {
  PartitionOverwriteOptions options{.write = read_as<WriteOptions>(object)};
  Members{object}("rows_depend_on_table", options.rows_depend_on_table);
  return options;
}

template <>
ComputedUpdate read_struct(nb::handle object) {
  const Members members(object);
  ComputedUpdate update;
  members("set", update.set)("using", update.from);
  // The dict outlives the call, and no reference may be dropped without the GIL.
  const nb::handle compute = members["compute"].ptr();
  update.compute = [compute, &call = Call::current()](const BatchPtr& rows) {
    BatchPtr result;
    call.ask([&] { result = read_one_batch(compute(show(Rows::of(rows)))); });
    return result;
  };
  return update;
}

template <>
RowClause read_struct(nb::handle object) {
  const Members members(object);
  RowClause clause;
  std::vector<int32_t> assigns;
  members("assigns", assigns)
      .choice("action", clause.action, {"delete", "update", "insert", "keep"});
  clause.assigns.assign(assigns.begin(), assigns.end());
  return clause;
}

template <>
RowChanges read_struct(nb::handle object) {
  const Members members(object);
  RowChanges changes;
  members.choice("command", changes.command, {"delete", "update", "merge"});
  members("columns", changes.columns)("clauses", changes.clauses)("where", changes.where);
  members("rows", changes.rows);
  return changes;
}

template <>
FileChange read_struct(nb::handle object) {
  const Members members(object);
  FileChange change;
  members("added", change.added)("removed", change.removed)("depends_on", change.depends_on);
  return change;
}

template <>
FileCommit read_struct(nb::handle object) {
  const Members members(object);
  FileCommit commit{.write = read_as<WriteOptions>(object)};
  members.choice("mode", commit.mode, {"append", "overwrite", "overwrite_partitions"});
  members("where", commit.where);
  return commit;
}

template <>
AddFilesOptions read_struct(nb::handle object) {
  const Members members(object);
  AddFilesOptions options;
  members("location", options.location)("format", options.format);
  members("partition_filter", options.partition_filter);
  members("check_duplicates", options.check_duplicates);
  return options;
}

template <>
RefOptions read_struct(nb::handle object) {
  const Members members(object);
  RefOptions options;
  Retention& retention = options.retention;
  members("snapshot_id", options.snapshot_id)("if_exists", options.if_exists);
  members("max_ref_age", retention.max_ref_age_ms);
  members("max_snapshot_age", retention.max_snapshot_age_ms);
  members("min_snapshots_to_keep", retention.min_snapshots_to_keep);
  return options;
}

template <>
SpecChange read_struct(nb::handle object) {
  const Members members(object);
  if (!members["drop"].is_none()) return DropPartitionField{read_as<Term>(members["drop"])};
  AddPartitionField addition;
  members("add", addition.term)("name", addition.name);
  return addition;
}

std::vector<Assignment> read_assignments(nb::handle values, const Schema& schema) {
  std::vector<Assignment> assignments;
  for (const auto [key, value] : nb::cast<nb::dict>(values)) {
    const auto name = read_as<std::string>(key);
    const Type& type = schema.field(schema.resolve(name)).type;
    assignments.emplace_back(
        name, with_context({.field = name}, [&] { return read_value(value, type); }));
  }
  return assignments;
}

namespace {

ColumnPosition read_position(const Members& change) {
  ColumnPosition position;
  change.choice("position", position.kind, {"last", "first", "after", "before"});
  change("sibling", position.sibling);
  return position;
}

// A column that an earlier change of the same commit adds or renames is not in `schema`.
ColumnPath read_column(nb::handle object, const Schema& schema) {
  const auto name = read_as<std::string>(object);
  return schema.find(ColumnPath{name}) != nullptr ? ColumnPath{name} : parse_dotted_name(name);
}

SchemaChange read_schema_change(const Members& change, const Schema& schema, int version) {
  const auto kind = read_as<std::string>(change["kind"]);
  const nb::object value = change["value"];
  if (kind == "union") return UnionByName{read_schema(value, version)};
  if (kind == "identify") {
    SetIdentifierFields fields;
    for (const nb::handle name : value) fields.columns.push_back(read_column(name, schema));
    return fields;
  }
  ColumnPath column;
  if (!change["column"].is_none()) column = read_column(change["column"], schema);
  if (kind == "add") return AddColumn{column, read_field(value, version), read_position(change)};
  if (kind == "drop") return DropColumn{column};
  if (kind == "rename") return RenameColumn{column, read_as<std::string>(value)};
  if (kind == "move") return MoveColumn{column, read_position(change)};
  if (kind == "widen") return WidenColumn{column, read_type(value, version)};
  if (kind == "require") return SetColumnRequired{column, read_as<bool>(value)};
  if (kind == "doc") return SetColumnDoc{column, read_as<std::string>(value)};
  return SetColumnDefault{column, read_value(value, schema.field(column).type)};
}

}  // namespace

std::vector<SchemaChange> read_schema_changes(nb::handle changes, const TableMetadata& table) {
  std::vector<SchemaChange> result;
  for (const nb::handle change : changes) {
    result.push_back(read_schema_change(Members(change), table.schema(), table.format_version));
  }
  return result;
}

}  // namespace bergy::python
