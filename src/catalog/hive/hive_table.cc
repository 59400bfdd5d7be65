#include "catalog/hive/hive_table.h"

#include "catalog/hive/metastore_client.h"
#include "catalog/metastore/hive_types.h"
#include "format/json_parts.h"

namespace bergy::hive {
namespace {

using thrift::list_of;
using thrift::map_of;
using thrift::struct_of;
using thrift::text;

constexpr std::string_view kOwnerProperty = "hive.metastore.table.owner";

thrift::Value storage_for(const Schema& schema, const std::string& location, bool is_for_hive) {
  std::vector<thrift::Value> columns;
  for (const Field& field : schema.fields) {
    columns.push_back(
        struct_of({{column::kName, text(field.name)},
                   {column::kType, text(to_hive_type(field.type))},
                   {column::kComment, field.doc.empty() ? thrift::Value() : text(field.doc)}}));
  }
  const auto class_of = [&](std::string_view ending, std::string_view plain) {
    return text(is_for_hive ? format_text("org.apache.iceberg.mr.hive.HiveIceberg{}", ending)
                            : format_text("org.apache.hadoop.{}{}", plain, ending));
  };
  return struct_of({{storage::kColumns, list_of(thrift::Kind::Struct, std::move(columns))},
                    {storage::kLocation, text(location)},
                    {storage::kInputFormat, class_of("InputFormat", "mapred.File")},
                    {storage::kOutputFormat, class_of("OutputFormat", "mapred.File")},
                    {storage::kSerde,
                     struct_of({{serde::kLibrary, class_of("SerDe", "hive.serde2.lazy.LazySimple")},
                                {serde::kParameters, map_of({})}})}});
}

// What is empty, or too long for the metastore's database, is left out.
void put(Properties& parameters, const std::string& key, const std::string& value) {
  constexpr size_t kLongest = 32'672;
  parameters.erase(key);
  if (!value.empty() && value.size() <= kLongest) parameters.emplace(key, value);
}

template <typename Part>
std::string json_of(void (*write)(JsonWriter&, const Part&), const Part& part) {
  JsonWriter out;
  write(out, part);
  return out.finish();
}

template <typename Metadata>
Properties common_parameters(thrift::Value& record, const Metadata* base, const Metadata& next) {
  const auto parameter_of = [](const std::string& key) {
    return key == "gc.enabled" ? "external.table.purge" : key;
  };
  Properties parameters = record[table::kParameters].properties();
  if (base != nullptr) {
    for (const auto& [key, value] : base->properties) parameters.erase(parameter_of(key));
  }
  for (const auto& [key, value] : next.properties) {
    if (key == kOwnerProperty) {
      record.set(table::kOwner, text(value));
    } else {
      put(parameters, parameter_of(key), value);
    }
  }
  put(parameters, "uuid", next.uuid);
  put(parameters, "current-schema", json_of(write_schema, next.schema()));
  return parameters;
}

void put_snapshot(Properties& parameters, const Snapshot* head) {
  Properties summary;
  if (head != nullptr) {
    head->summary.for_each([&](const Summary::Entry& entry) { summary.emplace(entry); });
  }
  JsonWriter json;
  json.value(summary);
  put(parameters, "current-snapshot-id", head ? std::to_string(head->id) : "");
  put(parameters, "current-snapshot-timestamp-ms", head ? std::to_string(head->timestamp_ms) : "");
  put(parameters, "current-snapshot-summary", head ? json.finish() : "");
  put(parameters, "numFiles", text_property(summary, "total-data-files"));
  put(parameters, "numRows", text_property(summary, "total-records"));
  put(parameters, "totalSize", text_property(summary, "total-files-size"));
}

}  // namespace

thrift::Value new_record(const Identifier& name, const std::string& owner, int64_t now_ms) {
  const thrift::Value now = thrift::i32(static_cast<int32_t>(now_ms / 1000));
  return struct_of({{table::kName, text(name.name)},
                    {table::kDatabase, text(name.levels[0])},
                    {table::kOwner, text(owner)},
                    {table::kCreated, now},
                    {table::kAccessed, now},
                    {table::kRetention, thrift::i32(INT32_MAX)},
                    {table::kPartitionKeys, list_of(thrift::Kind::Struct, {})}});
}

void describe(thrift::Value& record, const TableMetadata* base, const TableMetadata& next) {
  const bool is_for_hive = boolean_property(next.properties, "engine.hive.enabled", false);
  Properties parameters = common_parameters(record, base, next);
  // Otherwise the metastore would move and delete the table's folder as its own.
  parameters["EXTERNAL"] = "TRUE";
  parameters.erase("COLUMN_STATS_ACCURATE");
  put(parameters, "storage_handler",
      is_for_hive ? "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler" : "");
  put(parameters, "snapshot-count", std::to_string(next.snapshots.size()));
  put_snapshot(parameters, next.head().get());
  put(parameters, "default-partition-spec",
      next.spec().is_partitioned() ? json_of(write_spec, next.spec()) : "");
  put(parameters, "default-sort-order",
      next.sort_order().fields.empty() ? "" : json_of(write_sort_order, next.sort_order()));
  record.set(table::kParameters, map_of(parameters));
  record.set(table::kStorage, storage_for(next.schema(), next.location, is_for_hive));
  record.set(table::kType, text("EXTERNAL_TABLE"));
}

void describe(thrift::Value& record, const ViewMetadata* base, const ViewMetadata& next) {
  std::string sql;
  for (const ViewRepresentation& representation : next.version().representations) {
    if (sql.empty() || equals_ignoring_case(representation.dialect, "hive"))
      sql = representation.sql;
  }
  record.set(table::kParameters, map_of(common_parameters(record, base, next)));
  record.set(table::kStorage, storage_for(next.schema(), next.location, false));
  record.set(table::kViewText, text(sql));
  record.set(table::kExpandedViewText, text(sql));
  record.set(table::kType, text("VIRTUAL_VIEW"));
}

}  // namespace bergy::hive
