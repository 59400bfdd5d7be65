#include "support/sample_metadata.h"

namespace bergy::test {

TableDefinition sample_definition(const Properties& properties) {
  return {.schema = {.fields = {{1, "id", {TypeKind::Long}, true},
                                {2, "kind", {TypeKind::String}},
                                {3, "ts", {TypeKind::Timestamp}}}},
          .properties = properties,
          .location = "file:///tables/sample"};
}

TableMetadata sample_metadata(const TableDefinition& definition) {
  return apply_updates(nullptr,
                       updates_to_create(definition, "5b0c1a52-8d0e-4c7b-9a51-3f6f0d1e2a77"), 0);
}

TableUpdates append_updates(const TableMetadata& table, int64_t id, const std::string& branch) {
  Snapshot snapshot{.id = id,
                    .timestamp_ms = id * 1000,
                    .operation = Operation::Append,
                    .summary = Summary(Properties{{"added-records", "10"}}),
                    .manifest_list = table.location + "/snap-" + std::to_string(id) + ".avro",
                    .schema_id = table.current_schema_id};
  if (const SnapshotPtr parent = table.head(branch)) snapshot.parent_id = parent->id;
  if (table.format_version > 1) snapshot.sequence_number = table.last_sequence_number + 1;
  if (table.format_version > 2) {
    snapshot.first_row_id = table.next_row_id;
    snapshot.added_rows = 10;
  }
  return {update::AddSnapshot{std::make_shared<const Snapshot>(std::move(snapshot))},
          update::SetRef{branch, {.snapshot_id = id}}};
}

}  // namespace bergy::test
