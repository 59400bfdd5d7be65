#include "base/error.h"
#include "format/json_parts.h"
#include "format/limits.h"
#include "format/metadata_json.h"
#include "format/name_mapping.h"

namespace bergy {
namespace {

// Runs a parser of what users type on stored text, which makes its refusal a corruption.
template <typename Parse>
auto parse_stored(const Json& json, Parse parse) {
  try {
    return parse(json.view());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::InvalidArgument) throw;
    fail(ErrorKind::Corrupt, "in '{}': {}", json.name, error.message());
  }
}

Type read_type(const Json& json);

Field read_field(const Json& json) {
  Field field{.id = json["id"].int32(), .name = json["name"].text()};
  try {
    field.type = read_type(json["type"]);
    field.required = json["required"].boolean();
    field.doc = json.optional("doc", &Json::text).value_or("");
    if (const Json* value = json.find("initial-default")) {
      field.initial_default = read_value(*value, field.type);
    }
    if (const Json* value = json.find("write-default")) {
      field.write_default = read_value(*value, field.type);
    }
  } catch (const Error& error) {
    throw error.within({.field = field.name});
  }
  return field;
}

Type read_type(const Json& json) {
  if (json.kind == Json::Kind::String) return parse_stored(json, parse_primitive_type);
  const std::string_view kind = json["type"].view();
  if (kind == "struct") return struct_type(json["fields"].map(read_field));
  if (kind == "list") {
    return list_type(read_type(json["element"]), json["element-required"].boolean(),
                     json["element-id"].int32());
  }
  if (kind != "map") json["type"].refuse("struct, list or map");
  return map_type(read_type(json["key"]), read_type(json["value"]),
                  json["value-required"].boolean(), json["key-id"].int32(),
                  json["value-id"].int32());
}

void write_type(JsonWriter& out, const Type& type);

void write_field(JsonWriter& out, const Field& field) {
  out.object([&] {
    out.member("id", field.id);
    out.member("name", field.name);
    out.member("required", field.required);
    write_type(out.key("type"), field.type);
    if (!field.doc.empty()) out.member("doc", field.doc);
    if (!field.initial_default.is_null()) {
      write_value(out.key("initial-default"), field.type, field.initial_default);
    }
    if (!field.write_default.is_null()) {
      write_value(out.key("write-default"), field.type, field.write_default);
    }
  });
}

void write_type(JsonWriter& out, const Type& type) {
  if (!type.is_nested()) return out.value(to_string(type));
  out.object([&] {
    if (type.kind == TypeKind::Struct) {
      out.member("type", "struct");
      out.key("fields").array(type.fields, write_field);
    } else if (type.kind == TypeKind::List) {
      out.member("type", "list");
      out.member("element-id", type.fields[0].id);
      write_type(out.key("element"), type.fields[0].type);
      out.member("element-required", type.fields[0].required);
    } else {
      out.member("type", "map");
      out.member("key-id", type.fields[0].id);
      write_type(out.key("key"), type.fields[0].type);
      out.member("value-id", type.fields[1].id);
      write_type(out.key("value"), type.fields[1].type);
      out.member("value-required", type.fields[1].required);
    }
  });
}

// What partition fields and sort fields have in common.
template <typename Transformed>
Transformed read_transformed(const Json& json) {
  std::vector<int32_t> sources = json.optional_list("source-ids", &Json::int32);
  check_key_fields(ErrorKind::Corrupt, "a transform", sources.size());
  if (sources.empty()) sources = {json["source-id"].int32()};
  return {.source_id = sources.front(),
          .transform = parse_stored(json["transform"], parse_transform),
          .further_source_ids = {sources.begin() + 1, sources.end()}};
}

template <typename Transformed>
void write_transformed(JsonWriter& out, const Transformed& field) {
  out.member("transform", to_string(field.transform));
  if (field.further_source_ids.empty()) return out.member("source-id", field.source_id);
  std::vector<int32_t> sources = {field.source_id};
  sources.append_range(field.further_source_ids);
  out.member("source-ids", sources);
}

// Whether `json` is `yes` rather than `no`.
bool read_choice(const Json& json, std::string_view yes, std::string_view no) {
  if (equals_ignoring_case(json.view(), yes)) return true;
  if (!equals_ignoring_case(json.view(), no)) json.refuse(format_text("{} or {}", yes, no));
  return false;
}

SortField read_sort_field(const Json& json) {
  auto field = read_transformed<SortField>(json);
  field.descending = read_choice(json["direction"], "desc", "asc");
  field.nulls_first = read_choice(json["null-order"], "nulls-first", "nulls-last");
  return field;
}

void write_sort_field(JsonWriter& out, const SortField& field) {
  out.object([&] {
    write_transformed(out, field);
    out.member("direction", field.descending ? "desc" : "asc");
    out.member("null-order", field.nulls_first ? "nulls-first" : "nulls-last");
  });
}

MappedField read_mapped_field(const Json& json) {
  return {.field_id = json.optional("field-id", &Json::int32),
          .names = json.optional_list("names", &Json::text),
          .fields = json.optional_list("fields", read_mapped_field)};
}

void write_mapped_field(JsonWriter& out, const MappedField& field) {
  out.object([&] {
    out.member("field-id", field.field_id);
    out.member("names", field.names);
    if (!field.fields.empty()) out.key("fields").array(field.fields, write_mapped_field);
  });
}

}  // namespace

Schema read_schema(const Json& json) {
  if (json["type"].view() != "struct") json["type"].refuse("struct in a schema");
  Schema schema{.id = json.optional("schema-id", &Json::int32).value_or(0),
                .fields = json["fields"].map(read_field),
                .identifier_field_ids = json.optional_list("identifier-field-ids", &Json::int32)};
  check_limits(ErrorKind::Corrupt, schema);
  return schema;
}

void write_schema(JsonWriter& out, const Schema& schema) {
  out.object([&] {
    out.member("type", "struct");
    out.member("schema-id", schema.id);
    if (!schema.identifier_field_ids.empty()) {
      out.member("identifier-field-ids", schema.identifier_field_ids);
    }
    out.key("fields").array(schema.fields, write_field);
  });
}

std::vector<PartitionField> read_partition_fields(const Json& json) {
  check_key_fields(ErrorKind::Corrupt, "a partition spec", json.items().size());
  // Early writers of version 1 left the ids to be counted.
  int32_t counted_id = kFirstPartitionFieldId;
  return json.map([&](const Json& item) {
    auto field = read_transformed<PartitionField>(item);
    field.field_id = item.optional("field-id", &Json::int32).value_or(counted_id++);
    field.name = item["name"].text();
    return field;
  });
}

void write_partition_fields(JsonWriter& out, const std::vector<PartitionField>& fields) {
  out.array(fields, [&](JsonWriter&, const PartitionField& field) {
    out.object([&] {
      out.member("name", field.name);
      write_transformed(out, field);
      out.member("field-id", field.field_id);
    });
  });
}

PartitionSpec read_spec(const Json& json) {
  return {.id = json["spec-id"].int32(), .fields = read_partition_fields(json["fields"])};
}

void write_spec(JsonWriter& out, const PartitionSpec& spec) {
  out.object([&] {
    out.member("spec-id", spec.id);
    write_partition_fields(out.key("fields"), spec.fields);
  });
}

SortOrder read_sort_order(const Json& json) {
  check_key_fields(ErrorKind::Corrupt, "a sort order", json["fields"].items().size());
  return {.id = json["order-id"].int32(), .fields = json["fields"].map(read_sort_field)};
}

void write_sort_order(JsonWriter& out, const SortOrder& order) {
  out.object([&] {
    out.member("order-id", order.id);
    out.key("fields").array(order.fields, write_sort_field);
  });
}

Schema parse_schema(std::string_view json) { return read_json(json, read_schema); }

std::string to_json(const Schema& schema) {
  JsonWriter out;
  write_schema(out, schema);
  return out.finish();
}

std::vector<PartitionField> parse_partition_fields(std::string_view json) {
  return read_json(json, read_partition_fields);
}

std::string to_json(const std::vector<PartitionField>& fields) {
  JsonWriter out;
  write_partition_fields(out, fields);
  return out.finish();
}

NameMapping parse_name_mapping(std::string_view json) {
  return read_json(json, [](const Json& list) { return list.map(read_mapped_field); });
}

std::string to_json(const NameMapping& mapping) {
  JsonWriter out;
  out.array(mapping, write_mapped_field);
  return out.finish();
}

}  // namespace bergy
