// `ls`, `describe` and `history`.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bergy/maintenance.h"
#include "cli/commands.h"
#include "format/value_codec.h"
#include "table/inspect/rows.h"

namespace bergy::cli {
namespace {

void list_within(const Catalog& catalog, const Namespace& parent, Listing& listing) {
  catalog.runtime().cancellation->check();
  if (!parent.empty()) {
    std::map<std::string, std::string> kinds;
    for (const Identifier& name : catalog.list_tables(parent)) kinds[to_string(name)] = "table";
    for (const Identifier& name : catalog.list_views(parent)) kinds[to_string(name)] = "view";
    for (const auto& [name, kind] : kinds) listing.add({name, kind});
  }
  for (const Namespace& child : catalog.list_namespaces(parent)) {
    listing.add({to_dotted_name(child), std::string("namespace")});
    list_within(catalog, child, listing);
  }
}

class Description {
 public:
  explicit Description(Output& output)
      : listing_(output, {{"section"}, {"name"}, {"value"}, {"note"}}) {}

  void add(std::string section, std::string name, std::string value, std::string note = "") {
    listing_.add({std::move(section), std::move(name), std::move(value), std::move(note)});
  }
  void finish() { listing_.finish(); }

 private:
  Listing listing_;
};

std::string notes_on(const Field& field, const Schema& schema) {
  std::vector<std::string> notes;
  if (field.required) notes.emplace_back("required");
  if (std::ranges::contains(schema.identifier_field_ids, field.id))
    notes.emplace_back("identifier");
  if (!field.write_default.is_null()) {
    notes.push_back("default " + format_value(field.type, field.write_default));
  }
  if (!field.doc.empty()) notes.push_back(field.doc);
  return join(notes, ", ");
}

std::string describe_term(const Schema& schema, int32_t source_id, const Transform& transform) {
  Term term{.transform = transform};
  for (const Field* field : schema.ancestry(source_id)) term.column.push_back(field->name);
  return to_string(term);
}

void describe_shape(const TableMetadata& table, Description& description) {
  const Schema& schema = table.schema();
  for (const Field& field : schema.fields) {
    description.add("column", field.name, to_string(field.type), notes_on(field, schema));
  }
  for (const PartitionField& field : table.spec().fields) {
    description.add("partition", field.name,
                    describe_term(schema, field.source_id, field.transform));
  }
  for (const SortField& field : table.sort_order().fields) {
    description.add("sort", describe_term(schema, field.source_id, field.transform),
                    format_text("{} NULLS {}", field.descending ? "DESC" : "ASC",
                                field.nulls_first ? "FIRST" : "LAST"));
  }
}

void describe_state(const TableMetadata& table, Description& description) {
  for (const auto& [name, ref] : table.refs) {
    description.add(ref.kind == RefKind::Branch ? "branch" : "tag", name,
                    std::to_string(ref.snapshot_id));
  }
  if (const SnapshotPtr current = table.head()) {
    for (const char* total :
         {"total-records", "total-data-files", "total-delete-files", "total-files-size"}) {
      if (const auto value = current->summary.get(total)) {
        description.add("snapshot", total, std::string(*value));
      }
    }
  }
  for (const auto& [key, value] : table.properties) description.add("property", key, value);
}

void describe_health(const Table& table, Description& description) {
  const auto add = [&](std::string name, int64_t value, std::string note) {
    description.add("health", std::move(name), std::to_string(value), std::move(note));
  };
  try {
    const TableHealth health = Maintenance(table).health();
    add("small-files", health.small_files, format_text("of {} data files", health.data.files));
    description.add("health", "delete-ratio", format_text("{:.4f}", health.delete_ratio()),
                    format_text("{} deletes for {} stored rows",
                                health.position_deletes + health.equality_deletes, health.records));
    add("manifests", health.manifests.files, "");
    add("snapshots", health.snapshots, "");
    add("history-bytes", health.history.bytes,
        format_byte_size(health.history.bytes) + " held only by old snapshots");
  } catch (const Error& error) {
    // The rest of the description is what it takes to rescue such a table.
    if (error.kind() == ErrorKind::Cancelled) throw;
    description.add("health", "unknown", error.message(), "run 'bergy check'");
  }
}

}  // namespace

void run(const ListCommand& command, const Context& context) {
  const Catalog catalog = context.connect();
  Listing listing(context.output, {{"name"}, {"kind"}});
  list_within(catalog, command.name.empty() ? Namespace{} : parse_dotted_name(command.name),
              listing);
  listing.finish();
}

void run(const DescribeCommand& command, const Context& context) {
  const Table table = context.open_table(command.table);
  const TableMetadataPtr metadata = table.metadata();
  Description description(context.output);
  describe_shape(*metadata, description);
  description.add("table", "format-version", std::to_string(metadata->format_version));
  description.add("table", "uuid", metadata->uuid);
  description.add("table", "location", metadata->location);
  description.add("table", "metadata", table.metadata_location());
  describe_state(*metadata, description);
  describe_health(table, description);
  description.finish();
}

void run(const HistoryCommand& command, const Context& context) {
  const TableMetadataPtr table = context.open_table(command.table).metadata();
  std::set<int64_t> ancestors;
  for (const SnapshotPtr& snapshot : table->ancestors(table->head()))
    ancestors.insert(snapshot->id);
  std::map<int64_t, SnapshotPtr> snapshots;
  for (const SnapshotPtr& snapshot : table->snapshots) snapshots[snapshot->id] = snapshot;

  Listing listing(context.output, {{"made_current_at", TypeKind::TimestampTz},
                                   {"snapshot_id", TypeKind::Long},
                                   {"parent_id", TypeKind::Long},
                                   {"operation"},
                                   {"added_records", TypeKind::Long},
                                   {"deleted_records", TypeKind::Long},
                                   {"total_records", TypeKind::Long},
                                   {"is_current_ancestor", TypeKind::Boolean}});
  const Snapshot expired;
  for (const auto& [timestamp_ms, id] : table->snapshot_log) {
    const Snapshot& snapshot = snapshots[id] ? *snapshots[id] : expired;
    listing.add({inspect::time_cell(timestamp_ms), id, inspect::cell(snapshot.parent_id),
                 snapshot.operation ? Value(std::string(to_string(*snapshot.operation))) : Value(),
                 inspect::cell(snapshot.summary.count("added-records")),
                 inspect::cell(snapshot.summary.count("deleted-records")),
                 inspect::cell(snapshot.summary.count("total-records")), ancestors.contains(id)});
  }
  listing.finish();
}

}  // namespace bergy::cli
