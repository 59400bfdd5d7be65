#include "base/error.h"
#include "format/embedded_json.h"
#include "format/update_json.h"

namespace bergy {
namespace {

constexpr int kViewFormatVersion = 1;

ViewRepresentation read_representation(const Json& json) {
  if (!equals_ignoring_case(json["type"].view(), "sql")) {
    return {.type = json["type"].text(), .unknown_fields = json.members_except({"type"})};
  }
  return {.sql = json["sql"].text(),
          .dialect = json["dialect"].text(),
          .unknown_fields = json.members_except({"type", "sql", "dialect"})};
}

void write_representation(JsonWriter& out, const ViewRepresentation& representation) {
  out.object([&] {
    out.member("type", representation.type);
    if (representation.type == "sql") {
      out.member("sql", representation.sql);
      out.member("dialect", representation.dialect);
    }
    out.members(representation.unknown_fields);
  });
}

ViewLogEntry read_log_entry(const Json& json) {
  return {.timestamp_ms = json["timestamp-ms"].int64(), .version_id = json["version-id"].int32()};
}

void write_log_entry(JsonWriter& out, const ViewLogEntry& entry) {
  out.object([&] {
    out.member("timestamp-ms", entry.timestamp_ms);
    out.member("version-id", entry.version_id);
  });
}

}  // namespace

void write_view_version(JsonWriter& out, const ViewVersion& version) {
  out.object([&] {
    out.member("version-id", version.id);
    out.member("timestamp-ms", version.timestamp_ms);
    out.member("schema-id", version.schema_id);
    out.member("summary", version.summary);
    out.member("default-catalog", version.default_catalog);
    out.member("default-namespace", version.default_namespace);
    out.key("representations").array(version.representations, write_representation);
  });
}

ViewMetadata read_view(const Json& json) {
  if (const int version = json["format-version"].int32(); version != kViewFormatVersion) {
    fail(ErrorKind::Unsupported, "view format version {} is not supported", version);
  }
  ViewMetadata view{.uuid = json["view-uuid"].text(),
                    .location = json["location"].text(),
                    .schemas = json["schemas"].map(read_schema),
                    .current_version_id = json["current-version-id"].int32(),
                    .versions = json["versions"].map(read_view_version),
                    .version_log = json["version-log"].map(read_log_entry),
                    .properties = json.optional_properties("properties"),
                    .unknown_fields = json.members_except(
                        {"format-version", "view-uuid", "location", "schemas", "current-version-id",
                         "versions", "version-log", "properties"})};
  view.schema();  // Throws unless the current version and its schema exist.
  return view;
}

ViewMetadata parse_view_metadata(std::string_view bytes) { return read_json(bytes, read_view); }

std::string to_json(const ViewMetadata& metadata) {
  JsonWriter out;
  out.object([&] {
    out.member("view-uuid", metadata.uuid);
    out.member("format-version", kViewFormatVersion);
    out.member("location", metadata.location);
    out.member("properties", metadata.properties);
    out.key("schemas").array(metadata.schemas, write_schema);
    out.member("current-version-id", metadata.current_version_id);
    out.key("versions").array(metadata.versions, write_view_version);
    out.key("version-log").array(metadata.version_log, write_log_entry);
    out.members(metadata.unknown_fields);
  });
  return out.finish();
}

ViewVersion read_view_version(const Json& json) {
  return {.id = json["version-id"].int32(),
          .schema_id = json["schema-id"].int32(),
          .timestamp_ms = json["timestamp-ms"].int64(),
          .summary = json["summary"].properties(),
          .representations = json["representations"].map(read_representation),
          .default_catalog = json.optional("default-catalog", &Json::text),
          .default_namespace = json["default-namespace"].map(&Json::text)};
}

}  // namespace bergy
