#include "catalog/hive/hive_catalog.h"

#include "catalog/hive/hive_table.h"
#include "catalog/hive/table_lock.h"
#include "catalog/metadata_files.h"
#include "io/location.h"

namespace bergy {
namespace {

using namespace hive;
using enum ErrorKind;
using thrift::boolean;
using thrift::map_of;
using thrift::struct_of;
using thrift::text;

constexpr std::string_view kOwner = "hive.metastore.database.owner";
constexpr auto kOwnFields =
    std::to_array<std::pair<std::string_view, int16_t>>({{"comment", database::kDescription},
                                                         {"location", database::kLocation},
                                                         {kOwner, database::kOwner}});

void store(thrift::Value& record, Properties properties) {
  for (const auto& [key, field] : kOwnFields) {
    const auto value = properties.extract(std::string(key));
    if (value) record.set(field, text(value.mapped()));
    if (!value && field == database::kDescription) record.set(field, {});
  }
  record.set(database::kParameters, map_of(properties));
}

Call reading_database(const std::string& name) {
  return {"get_database", struct_of({{1, text(name)}}), {NotFound}};
}

std::string pointer_of(const thrift::Value& record) {
  return pointer_in(record[table::kParameters].properties()).value_or(Pointer()).metadata_location;
}

}  // namespace

HiveCatalog::HiveCatalog(const BackendOptions& options)
    : MetastoreCatalog(options), properties_(options.properties), client_(options.properties) {}

std::optional<Properties> HiveCatalog::read_database(const std::string& name) {
  return client_.find(reading_database(name)).transform([](const thrift::Value& record) {
    Properties properties = record[database::kParameters].properties();
    for (const auto& [key, field] : kOwnFields) {
      if (record[field]) properties[std::string(key)] = record[field].text;
    }
    return properties;
  });
}

std::vector<std::string> HiveCatalog::database_names() {
  std::vector<std::string> names;
  for (const thrift::Value& name : client_.send({"get_all_databases", struct_of({})}).items) {
    names.push_back(name.text);
  }
  return names;
}

void HiveCatalog::create_database(const std::string& name, const Properties& properties) {
  constexpr int32_t kUser = 1;
  thrift::Value record = struct_of({{database::kName, text(name)},
                                    {database::kOwner, text(client_.user())},
                                    {database::kOwnerType, thrift::i32(kUser)}});
  // Without a warehouse of the user's, the metastore chooses.
  const std::string warehouse = text_property(properties_, "warehouse");
  if (!warehouse.empty()) {
    record.set(database::kLocation,
               text(join_location(absolute_location(warehouse), to_lower(name) + ".db")));
  }
  store(record, properties);
  client_.send(
      {"create_database", struct_of({{1, record}}), {AlreadyExists, InvalidArgument, Io}, true});
}

void HiveCatalog::alter_database(const std::string& name, const Properties& properties) {
  thrift::Value record = client_.send(reading_database(name));
  store(record, properties);
  client_.send({"alter_database", struct_of({{1, text(name)}, {2, record}}), {Io, NotFound}, true});
}

void HiveCatalog::drop_database(const std::string& name) {
  const thrift::Value no = boolean(false);
  client_.send({"drop_database",
                struct_of({{1, text(name)}, {2, no}, {3, no}}),
                {NotFound, NotEmpty, Io},
                true});
}

std::optional<thrift::Value> HiveCatalog::read_record(const Identifier& name) {
  const thrift::Value request = struct_of({{1, text(name.levels[0])}, {2, text(name.name)}});
  return client_.find({"get_table_req", struct_of({{1, request}}), {Io, NotFound}})
      .transform([](const thrift::Value& result) { return result[1]; });
}

thrift::Value HiveCatalog::require_record(const Identifier& name) {
  std::optional<thrift::Value> record = is_valid(name) ? read_record(name) : std::nullopt;
  if (!record) throw no_such_entry(EntryKind::Table, name);
  return *std::move(record);
}

std::optional<Properties> HiveCatalog::read_parameters(const Identifier& name) {
  return read_record(name).transform(
      [](const thrift::Value& record) { return record[table::kParameters].properties(); });
}

std::map<std::string, Properties> HiveCatalog::parameters_in(const std::string& database) {
  constexpr size_t kTablesAtOnce = 200;
  const thrift::Value names = client_.send({"get_all_tables", struct_of({{1, text(database)}})});
  std::map<std::string, Properties> parameters;
  for (const auto& some : names.items | std::views::chunk(kTablesAtOnce)) {
    const thrift::Value request = struct_of(
        {{1, text(database)}, {2, list_of(thrift::Kind::String, {some.begin(), some.end()})}});
    const thrift::Value result =
        client_.send({"get_table_objects_by_name_req", struct_of({{1, request}})});
    for (const thrift::Value& record : result[1].items) {
      parameters[record[table::kName].text] = record[table::kParameters].properties();
    }
  }
  return parameters;
}

void HiveCatalog::swap_pointer(const PointerSwap& swap) {
  if (swap.from.empty()) {
    thrift::Value record = new_record(swap.name, client_.user(), runtime().clock->now_ms());
    describe(record, swap);
    client_.send({"create_table",
                  struct_of({{1, record}}),
                  {AlreadyExists, InvalidArgument, CommitUnknown, NotFound},
                  true});
    return;
  }
  with_record(swap.name, swap.from, [&](thrift::Value& record) {
    if (swap.to.empty()) return drop_entry(swap.name);
    describe(record, swap);
    alter_record(swap.name, record, swap.from);
  });
}

void HiveCatalog::rename_entry(const Identifier& from, const Identifier& to) {
  const std::string pointer = pointer_of(require_record(from));
  with_record(from, pointer, [&](thrift::Value& record) {
    record.set(table::kDatabase, text(to.levels[0]));
    record.set(table::kName, text(to.name));
    alter_record(from, record, pointer);
  });
}

void HiveCatalog::drop_entry(const Identifier& name) {
  client_.send({"drop_table",
                struct_of({{1, text(name.levels[0])}, {2, text(name.name)}, {3, boolean(false)}}),
                {NotFound},
                true});
}

void HiveCatalog::with_record(const Identifier& name, const std::string& pointer,
                              const std::function<void(thrift::Value&)>& change) {
  const auto read_unchanged = [&] {
    std::optional<thrift::Value> record = read_record(name);
    if (!record || pointer_of(*record) != pointer) throw lost_swap(name);
    return *std::move(record);
  };
  // A table's properties are among its parameters.
  thrift::Value record = read_unchanged();
  if (!boolean_property(record[table::kParameters].properties(), "engine.hive.lock-enabled",
                        boolean_property(properties_, "iceberg.engine.hive.lock-enabled", true))) {
    return change(record);
  }
  const TableLock lock(client_, name, properties_, runtime());
  record = read_unchanged();
  if (!lock.is_held()) fail(Conflict, "the lock on '{}' ran out", to_string(name));
  change(record);
  if (!lock.is_held()) fail(CommitUnknown, "the lock on '{}' ran out meanwhile", to_string(name));
}

void HiveCatalog::describe(thrift::Value& record, const PointerSwap& swap) {
  // Registering may replace a table whose metadata is lost.
  const auto base_by = [&](const auto& read) -> decltype(read()) {
    try {
      return swap.from.empty() ? nullptr : read();
    } catch (const Error&) {
      return nullptr;
    }
  };
  if (swap.kind == EntryKind::View) {
    const auto base = base_by([&] { return read_view_metadata(*file_io(), swap.from); });
    hive::describe(record, base.get(), *read_view_metadata(*file_io(), swap.to));
  } else {
    const auto base = base_by([&] { return table_metadata(swap.from); });
    hive::describe(record, base.get(), *table_in(swap));
  }
  Properties parameters = record[table::kParameters].properties();
  move_pointer(parameters, swap);
  record.set(table::kParameters, map_of(parameters));
}

void HiveCatalog::alter_record(const Identifier& name, const thrift::Value& record,
                               const std::string& expected) {
  Properties context{{"DO_NOT_UPDATE_STATS", "true"}};
  if (!expected.empty()) {
    context.emplace("expected_parameter_key", kLocationParameter);
    context.emplace("expected_parameter_value", expected);
  }
  try {
    client_.send({"alter_table_with_environment_context",
                  struct_of({{1, text(name.levels[0])},
                             {2, text(name.name)},
                             {3, record},
                             {4, struct_of({{1, map_of(context)}})}}),
                  {InvalidArgument},
                  true});
  } catch (const Error& error) {
    if (error.message().contains("The table has been modified")) throw lost_swap(name);
    if (!error.message().contains("types incompatible")) throw;
    throw error.within({.hint = "Set hive.metastore.disallow.incompatible.col.type.changes=false "
                                "in the metastore: Iceberg does not go by its columns."});
  }
}

}  // namespace bergy
