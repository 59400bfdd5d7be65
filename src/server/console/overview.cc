// What a table or a view is: its shape, and a few rows.

#include <algorithm>
#include <map>

#include "format/schema_difference.h"
#include "format/value_codec.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"
#include "server/refusal.h"
#include "server/routes/lookup.h"
#include "table/sample.h"

namespace bergy::server::console {
namespace {

constexpr size_t kMaxCellBytes = 1000;
constexpr int64_t kMaxCells = 50'000;

template <typename Item>
std::vector<const Item*> newest_first(const std::vector<Item>& items) {
  std::vector<const Item*> sorted;
  for (const Item& item : items) sorted.push_back(&item);
  std::ranges::sort(sorted, std::greater(), &Item::id);
  return sorted;
}

std::string outermost_name_of(const Type& type) {
  const std::string name = to_string(type);
  return type.is_nested() ? name.substr(0, name.find('<')) : name;
}

std::optional<std::string> text_of(const Type& type, const Value& value) {
  if (value.is_null()) return std::nullopt;
  return displayable(format_value(type, value), kMaxCellBytes);
}

void write_columns(JsonWriter& out, std::string_view name, const Schema& schema,
                   const std::vector<Field>& fields) {
  write_objects(out, name, fields, [&](const Field& field) {
    out.member("id", field.id);
    out.member("name", field.name);
    out.member("type", outermost_name_of(field.type));
    out.member("required", field.required);
    out.member("isIdentifier", std::ranges::contains(schema.identifier_field_ids, field.id));
    write_text_or_null(out, "doc", field.doc);
    write_nullable(out, "default", text_of(field.type, field.write_default));
    write_columns(out, "children", schema, field.type.fields);
  });
}

// A column that has been dropped keeps its last name.
std::string column_name(const TableMetadata& table, int32_t field_id) {
  if (std::string name = table.schema().name_of(field_id); !name.empty()) return name;
  const Field* dropped = table.find_field(field_id);
  return dropped != nullptr ? dropped->name : format_text("field {}", field_id);
}

void write_layout(JsonWriter& out, const TableMetadata& table) {
  const auto write_term = [&](const auto& field) {
    out.member("transform", to_string(field.transform));
    out.member("column", column_name(table, field.source_id));
  };
  write_objects(out, "specs", newest_first(table.specs), [&](const PartitionSpec* spec) {
    out.member("id", spec->id);
    out.member("isCurrent", spec->id == table.default_spec_id);
    write_objects(out, "fields", spec->fields, [&](const PartitionField& field) {
      out.member("name", field.name);
      write_term(field);
    });
  });
  write_objects(out, "sortOrders", newest_first(table.sort_orders), [&](const SortOrder* order) {
    out.member("id", order->id);
    out.member("isCurrent", order->id == table.default_sort_order_id);
    write_objects(out, "fields", order->fields, [&](const SortField& field) {
      write_term(field);
      out.member("descending", field.descending);
      out.member("nullsFirst", field.nulls_first);
    });
  });
}

void write_first_snapshot(JsonWriter& out, const TableMetadata& table, int32_t schema_id) {
  const auto first = std::ranges::find(table.snapshots, schema_id, &Snapshot::schema_id);
  out.key("firstSnapshot");
  if (first == table.snapshots.end()) return out.raw("null");
  out.object([&] {
    write_id(out, "id", (*first)->id);
    out.member("time", (*first)->timestamp_ms);
  });
}

void write_differences(JsonWriter& out, const std::vector<SchemaDifference>& differences) {
  const auto shown = [](const std::string& text) { return displayable(text); };
  write_objects(out, "changes", differences, [&](const SchemaDifference& difference) {
    out.member("kind", to_string(difference.kind));
    out.member("column", difference.column);
    write_nullable(out, "from", difference.from.transform(shown));
    write_nullable(out, "to", difference.to.transform(shown));
  });
}

void write_view_version(JsonWriter& out, const ViewMetadata& view, const ViewVersion& version) {
  out.member("id", version.id);
  out.member("isCurrent", version.id == view.current_version_id);
  out.member("time", version.timestamp_ms);
  out.member("defaultNamespace", version.default_namespace);
  write_objects(out, "representations", version.representations,
                [&](const ViewRepresentation& one) {
                  out.member("dialect", one.dialect);
                  out.member("sql", one.sql);
                });
  write_properties(out, "summary", version.summary);
}

}  // namespace

Response describe_table(Console& /*console*/, const Call& call) {
  const LoadedTable loaded = require_table(call, call.name);
  const TableMetadata& table = *loaded.metadata;
  return object_response([&](JsonWriter& out) {
    out.member("namespace", call.name.levels);
    out.member("name", call.name.name);
    write_seen(out, table);
    out.member("formatVersion", table.format_version);
    out.member("location", table.location);
    out.member("metadataLocation", loaded.metadata_location);
    out.member("lastUpdated", table.last_updated_ms);
    out.member("mayWrite", call.may(Privilege::Write, Object::of_table(call.name)));
    write_snapshot(out, "currentSnapshot", table.head());
    out.member("snapshotCount", std::ssize(table.snapshots));
    out.member("schemaId", table.current_schema_id);
    out.member("schemaCount", std::ssize(table.schemas));
    write_columns(out, "columns", table.schema(), table.schema().fields);
    write_layout(out, table);
    write_properties(out, "properties", table.properties);
  });
}

Response list_schemas(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const TableMetadataPtr table = require_table(call, call.name).metadata;
  const std::vector<const Schema*> schemas = newest_first(table->schemas);
  return object_response([&](JsonWriter& out) {
    write_page(out, window, schemas, [&](const Schema* schema) {
      out.member("id", schema->id);
      out.member("isCurrent", schema->id == table->current_schema_id);
      out.member("columnCount", std::ssize(schema->fields));
      write_first_snapshot(out, *table, schema->id);
      const auto older = std::ranges::find(schemas, schema) + 1;
      write_differences(out,
                        differences_between(older == schemas.end() ? *schema : **older, *schema));
    });
  });
}

Response show_rows(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const Question question = question_of(call);
  const std::vector<Field>& columns = question.schema->fields;
  const SampleRequest request{
      .snapshot = question.snapshot,
      .columns = *question.schema,
      .filter = question.filter.value_or(Filter()),
      .rows = std::clamp<int64_t>(kMaxCells / (std::ssize(columns) + 1), 1, window.limit)};
  std::vector<std::vector<std::optional<std::string>>> rows;
  const SampleEnd end = sample_rows(question.table, request, [&](std::span<const Value> values) {
    auto& row = rows.emplace_back();
    for (size_t i = 0; i < values.size(); ++i) row.push_back(text_of(columns[i].type, values[i]));
  });
  return object_response([&](JsonWriter& out) {
    write_id(out, "snapshotId", id_of(question.snapshot));
    write_objects(out, "columns", columns, [&](const Field& column) {
      out.member("name", column.name);
      out.member("type", to_string(column.type));
    });
    out.key("rows").array(rows, [&](JsonWriter&, const auto& row) {
      out.array(row,
                [&](JsonWriter&, const auto& cell) { cell ? out.value(*cell) : out.raw("null"); });
    });
    out.member("hasMore", end == SampleEnd::MoreRows);
    out.member("gaveUp", end == SampleEnd::GaveUp);
  });
}

Response describe_view(Console& /*console*/, const Call& call) {
  const ViewMetadataPtr view = call.services.catalog.load_view(call.name);
  if (!view) throw no_such(EntryKind::View, call.name);
  return object_response([&](JsonWriter& out) {
    out.member("namespace", call.name.levels);
    out.member("name", call.name.name);
    out.member("uuid", view->uuid);
    out.member("location", view->location);
    write_columns(out, "columns", view->schema(), view->schema().fields);
    write_objects(out, "versions", newest_first(view->versions),
                  [&](const ViewVersion* version) { write_view_version(out, *view, *version); });
    write_properties(out, "properties", view->properties);
  });
}

}  // namespace bergy::server::console
