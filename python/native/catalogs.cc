// Catalogs, transactions, migration and SQL.

#include "api/configuration.h"
#include "bergy/migration.h"
#include "bergy/sql.h"
#include "binding.h"
#include "data/arrow_status.h"
#include "sql/tokenizer.h"

namespace bergy::python {
namespace {

// A catalog, which may be a transaction.
struct AnyCatalog : Catalog {
  explicit AnyCatalog(Catalog catalog) : Catalog(std::move(catalog)) {}
  explicit AnyCatalog(const Transaction& open) : Catalog(open), as_transaction(open) {}

  std::optional<Transaction> as_transaction;
};

struct OtherCatalog {
  const Catalog* catalog = nullptr;
};

struct NewTable {
  TableDefinition definition;
  CreateOptions options;
};

struct ScriptResult {
  Rows rows{arrow::schema(arrow::FieldVector{})};
  std::string status;
};

// A dataframe's columns all allow nulls, which an identifier field may not.
void set_identifier_fields(Schema& schema, const std::vector<std::string>& names) {
  if (!names.empty()) schema.identifier_field_ids.clear();
  for (const std::string& name : names) {
    const int32_t id = schema.field(schema.resolve(name)).id;
    schema.identifier_field_ids.push_back(id);
    const auto column = std::ranges::find(schema.fields, id, &Field::id);
    if (column != schema.fields.end()) column->required = true;
  }
}

}  // namespace

template <>
OtherCatalog read_struct(nb::handle object) {
  return {&read_handle<AnyCatalog>(object)};
}

template <>
NewTable read_struct(nb::handle object) {
  const Members members(object);
  NewTable created;
  TableDefinition& table = created.definition;
  members("partition_by", table.partition_by)("order_by", table.order_by);
  members("properties", table.properties)("location", table.location);
  members("if_exists", created.options.if_exists)("rows", created.options.rows);

  const auto version =
      static_cast<int>(integer_property(table.properties, "format-version", kDefaultFormatVersion));
  const nb::object schema = members["schema"];
  table.schema = schema.is_none() ? schema_from_arrow(*created.options.rows->schema(), version)
                                  : read_schema(schema, version);
  set_identifier_fields(table.schema,
                        read_as<std::vector<std::string>>(members["identifier_fields"]));
  return created;
}

template <>
ViewDefinition read_struct(nb::handle object) {
  const Members members(object);
  ViewDefinition view{.schema = read_schema(members["schema"], kLatestFormatVersion)};
  Properties dialects;
  members("sql", dialects)("default_namespace", view.default_namespace);
  members("properties", view.properties);
  for (const auto& [dialect, sql] : dialects) {
    view.representations.push_back({.sql = sql, .dialect = dialect});
  }
  return view;
}

template <>
HiveImportOptions read_struct(nb::handle object) {
  const Members members(object);
  HiveImportOptions options;
  members("properties", options.properties)("location", options.location);
  members("backup", options.backup)("drop_backup", options.drop_backup);
  return options;
}

template <>
nb::object show_struct(const AnyCatalog& catalog) {
  return show_handle(catalog);
}

template <>
nb::object show_struct(const std::shared_ptr<SqlConnection>& connection) {
  return show_handle(std::move(*connection));
}

template <>
nb::object show_struct(const ScriptResult& result) {
  return nb::make_tuple(show(result.rows), show(result.status));
}

template <>
nb::object show_struct(const ViewMetadataPtr& view) {
  if (!view) return nb::none();
  Properties dialects;
  for (const ViewRepresentation& each : view->version().representations) {
    if (each.type == "sql") dialects[each.dialect] = each.sql;
  }
  return record("View", view->uuid, view->location, view->current_version_id, view->schema(),
                dialects, to_dotted_name(view->version().default_namespace), view->properties);
}

template <>
nb::object show_struct(const CatalogRef& ref) {
  return record("CatalogRef", ref.name, ref.kind, ref.hash);
}

template <>
nb::object show_struct(const MigratedEntry& entry) {
  constexpr std::array kOutcomes = {"registered", "already_there", "failed"};
  return record("MigratedEntry", entry.name, entry.is_view,
                kOutcomes.at(static_cast<size_t>(entry.outcome)), entry.detail);
}

namespace {

// Threads, and memory as a number of bytes or as text.
ConnectionPtr open_connection(nb::handle limits) {
  const Members members(limits);
  std::optional<int32_t> threads;
  members("threads", threads);
  std::optional<int64_t> memory;
  if (nb::isinstance<nb::str>(members["memory"])) {
    memory = parse_byte_size(read_as<std::string>(members["memory"]));
  } else {
    members("memory", memory);
  }
  if (threads.value_or(1) < 1 || memory.value_or(1) < 1) {
    fail(ErrorKind::InvalidArgument, "threads and memory must be above 0");
  }
  return Connection::open(threads.value_or(0), memory);
}

// The name and properties that open the same catalog in any process.
nb::object resolve(nb::handle target, nb::handle warehouse, nb::handle properties) {
  const BackendOptions options =
      resolve_catalog(read_as<std::string>(target), read_as<std::string>(warehouse),
                      read_as<Properties>(properties), Environment::current());
  return nb::make_tuple(show(options.name), show(options.properties));
}

nb::object open_catalog(nb::handle limits, const nb::args& given) {
  Call call(open_connection(limits));
  const Runtime& runtime = call.connection()->runtime;
  return invoke<std::string, Properties>(
      call, given, [&](const std::string& name, const Properties& properties) {
        return AnyCatalog(Catalog(name, open_backend({name, properties, runtime}), runtime));
      });
}

nb::object open_location(nb::handle limits, const nb::args& given) {
  Call call(open_connection(limits));
  return invoke<std::string, bool, Properties>(
      call, given, [&](const std::string& location, bool moved, const Properties& settings) {
        return open_table(location, {moved, settings, call.connection()->runtime});
      });
}

// Gives those that it made, outermost first.
std::vector<Namespace> make_namespaces(Catalog& catalog, const Namespace& name) {
  if (name.empty() || catalog.namespace_exists(name)) return {};
  std::vector<Namespace> made = make_namespaces(catalog, {name.begin(), name.end() - 1});
  try {
    catalog.create_namespace(name);
    made.push_back(name);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AlreadyExists) throw;
  }
  return made;
}

// With its namespace, except in a transaction, which cannot make one.
Table create_table(AnyCatalog& catalog, const Identifier& name, const NewTable& table) {
  const auto made = make_namespaces(catalog, catalog.as_transaction ? Namespace{} : name.levels);
  try {
    return catalog.create_table(name, table.definition, table.options);
  } catch (const Error&) {
    try {
      for (const Namespace& each : made | std::views::reverse) catalog.drop_namespace(each);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): someone uses it by now.
    }
    throw;
  }
}

std::vector<MigratedEntry> migrate(const Catalog& from, OtherCatalog to, const Namespace& within,
                                   bool dry_run) {
  std::vector<MigratedEntry> entries;
  migrate_catalog(from, *to.catalog, {within, dry_run},
                  [&](const MigratedEntry& entry) { entries.push_back(entry); });
  return entries;
}

ScriptResult run_script(SqlConnection& connection, const std::string& script) {
  ScriptResult last;
  connection.run(script, [&](const SqlResult& result) {
    last = {.status = result.status};
    if (result.rows) last.rows = Rows::from(*result.rows);
  });
  return last;
}

// The byte offset of each `?` and `$` that is not in a string, a quoted name or a comment.
nb::object find_placeholders(nb::handle script) {
  const auto text = read_as<std::string>(script);
  const sql::Source source{.text = text};
  sql::Tokenizer tokenizer(source);
  std::vector<int64_t> offsets;
  for (auto token = tokenizer.next(); token.kind != sql::TokenKind::End; token = tokenizer.next()) {
    if (token.is_any("? $")) offsets.push_back(token.text.data() - text.data());
  }
  return show(offsets);
}

void bind_names(Binding<AnyCatalog>& catalog) {
  catalog.call("create_namespace", &Catalog::create_namespace)
      .call("drop_namespace", &Catalog::drop_namespace)
      .call("namespace_exists", &Catalog::namespace_exists)
      .call("list_namespaces", &Catalog::list_namespaces)
      .call("namespace_properties", &Catalog::namespace_properties)
      .call("update_namespace_properties", &Catalog::update_namespace_properties)
      .call("list_tables", &Catalog::list_tables)
      .call("table", &Catalog::table)
      .call("find_table", &Catalog::find_table)
      .call("create_table", create_table)
      .call("register_table", &Catalog::register_table)
      .call("unregister_table", &Catalog::unregister_table)
      .call("rename_table", &Catalog::rename_table)
      .call("drop_table", &Catalog::drop_table)
      .call("list_views", &Catalog::list_views)
      .call("view", &Catalog::view)
      .call("find_view", &Catalog::find_view)
      .call("create_view", &Catalog::create_view)
      .call("register_view", &Catalog::register_view)
      .call("rename_view", &Catalog::rename_view)
      .call("drop_view", &Catalog::drop_view);
}

void bind_refs(Binding<AnyCatalog>& catalog) {
  using Name = const std::string&;
  catalog.call("list_refs", +[](Catalog& self) { return self.refs().list_refs(); });
  catalog.call(
      "create_ref", +[](Catalog& self, Name name, RefKind kind, Name from) {
        return self.refs().create_ref(name, kind, from);
      });
  catalog.call(
      "drop_ref",
      +[](Catalog& self, Name name, RefKind kind) { self.refs().drop_ref(name, kind); });
  catalog.call(
      "merge_ref",
      +[](Catalog& self, Name from, Name into) { return self.refs().merge(from, into); });
}

}  // namespace

void bind_catalogs(nb::module_& module) {
  module.def("resolve", resolve)
      .def("open_catalog", open_catalog)
      .def("open_table", open_location)
      .def("find_placeholders", find_placeholders);

  Binding<AnyCatalog> catalog(module, "Catalog");
  bind_names(catalog);
  bind_refs(catalog);
  catalog.call("migrate", migrate)
      .call("migrate_hive_table", migrate_hive_table)
      .call("snapshot_hive_table", snapshot_hive_table)
      .call(
          "sql", +[](Catalog& self) { return std::make_shared<SqlConnection>(self); })
      .call(
          "commit", +[](AnyCatalog& self) { self.as_transaction.value().commit(); })
      .call(
          "rollback", +[](AnyCatalog& self) { self.as_transaction.value().rollback(); })
      .call(
          "transaction", +[](Catalog& self, Isolation isolation) {
            return AnyCatalog(self.transaction(isolation));
          });

  Binding<SqlConnection>(module, "SqlConnection")
      .call("run", run_script)
      .get("in_transaction", &SqlConnection::in_transaction);
}

}  // namespace bergy::python
