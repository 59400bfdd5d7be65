// What `HiveCatalog` does for tables that are to become Iceberg's.

#include "catalog/hive/hive_catalog.h"
#include "catalog/metastore/hive_types.h"

namespace bergy {
namespace {

using namespace hive;
using thrift::struct_of;
using thrift::text;

[[noreturn]] void refuse(const Identifier& name, std::string_view why) {
  throw Error(ErrorKind::Unsupported, format_text("'{}' {}", to_string(name), why),
              {.hint = "Only plain Hive tables of Parquet or ORC files can be taken over."});
}

PlainHiveTable::Folder folder_in(const Identifier& name, const thrift::Value& stored) {
  const std::string library = to_lower(stored[storage::kSerde][serde::kLibrary].text);
  if (!library.contains("parquet") && !library.contains(".orc.")) {
    refuse(name, "has files of another format");
  }
  return {stored[storage::kLocation].text,
          library.contains("parquet") ? FileFormat::Parquet : FileFormat::Orc};
}

void add_columns(Schema& schema, const thrift::Value& columns) {
  for (const thrift::Value& one : columns.items) {
    const std::string& name = one[column::kName].text;
    schema.fields.push_back(
        {.name = name,
         .type = with_context({.field = name},
                              [&] { return parse_hive_type(one[column::kType].text); }),
         .doc = one[column::kComment].text});
  }
}

}  // namespace

PlainHiveTable HiveCatalog::read_plain_table(const Identifier& name) {
  const thrift::Value record = require_record(name);
  const Properties parameters = record[table::kParameters].properties();
  const std::string provider =
      to_lower(text_property(parameters, "spark.sql.sources.provider", "hive"));
  if (pointer_in(parameters)) refuse(name, "is Iceberg's already");
  if (boolean_property(parameters, "transactional", false)) refuse(name, "is transactional");
  // Delta Lake and Hudi keep deleted rows in Parquet files too.
  if ((provider != "hive" && provider != "parquet" && provider != "orc") ||
      parameters.contains("storage_handler") ||
      to_lower(record[table::kStorage][storage::kInputFormat].text).contains("hudi") ||
      record[table::kStorage][storage::kInputFormat].text.contains("Symlink")) {
    refuse(name, "is of another table format");
  }
  const PlainHiveTable::Folder whole = folder_in(name, record[table::kStorage]);
  PlainHiveTable plain{.location = whole.location};
  add_columns(plain.schema, record[table::kStorage][storage::kColumns]);
  add_columns(plain.schema, record[table::kPartitionKeys]);
  for (const thrift::Value& key : record[table::kPartitionKeys].items) {
    plain.partition_by.push_back(key[column::kName].text);
  }
  if (plain.partition_by.empty()) {
    plain.folders.push_back(whole);
    return plain;
  }
  const thrift::Value all =
      struct_of({{1, text(name.levels[0])}, {2, text(name.name)}, {3, thrift::i16(-1)}});
  for (const thrift::Value& one :
       client_.send({"get_partitions", all, {ErrorKind::NotFound}}).items) {
    PlainHiveTable::Folder& folder =
        plain.folders.emplace_back(folder_in(name, one[partition::kStorage]));
    for (const auto& [key, value] :
         std::views::zip(plain.partition_by, one[partition::kValues].items)) {
      folder.values[key] = value.text;
    }
  }
  return plain;
}

std::function<void()> HiveCatalog::set_aside(const Identifier& name, const Identifier& to) {
  check_creatable(to, EntryKind::Table);
  const thrift::Value original = require_record(name);
  thrift::Value external = original;
  Properties parameters = original[table::kParameters].properties();
  parameters["EXTERNAL"] = "TRUE";
  parameters.erase("external.table.purge");
  external.set(table::kParameters, thrift::map_of(parameters));
  external.set(table::kType, text("EXTERNAL_TABLE"));
  thrift::Value renamed = external;
  renamed.set(table::kDatabase, text(to.levels[0]));
  renamed.set(table::kName, text(to.name));

  // In two steps, since the metastore moves the folder of a table that was managed until then.
  alter_record(name, external, "");
  alter_record(name, renamed, "");
  return [=, this] {
    alter_record(to, external, "");
    alter_record(name, original, "");
  };
}

}  // namespace bergy
