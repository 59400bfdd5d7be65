#include "manifest/manifest_list.h"
#include "table/inspect/metadata_tables.h"
#include "table/inspect/rows.h"

namespace bergy::inspect {
namespace {

using enum TypeKind;

Value partition_summaries(const TableMetadata& table, const ManifestFile& manifest) {
  if (!manifest.partitions) return Row{};
  const PartitionSpec& spec = table.spec(manifest.spec_id);
  const Type type = table.partition_type(spec);
  Row summaries;
  for (size_t i = 0; i < std::min(manifest.partitions->size(), spec.fields.size()); ++i) {
    const Field* source = table.find_field(spec.fields[i].source_id);
    const auto describe = [&](const std::optional<std::string>& bound) -> std::string {
      if (!bound || source == nullptr) return "null";
      const Value value = bound_cell(type.fields[i].type, bound);
      return spec.fields[i].transform.describe(source->type, value);
    };
    const PartitionSummary& summary = (*manifest.partitions)[i];
    summaries.emplace_back(Row{summary.contains_null, cell(summary.contains_nan),
                               describe(summary.lower_bound), describe(summary.upper_bound)});
  }
  return summaries;
}

Row manifest_row(const TableMetadata& table, const ManifestFile& manifest) {
  Row row{static_cast<int64_t>(manifest.content), manifest.path, manifest.length,
          cell(manifest.spec_id), manifest.added_snapshot_id};
  for (const ManifestContent content : {ManifestContent::Data, ManifestContent::Deletes}) {
    for (const auto count :
         {manifest.added_files, manifest.existing_files, manifest.deleted_files}) {
      row.push_back(manifest.content == content ? cell(count) : cell(0));
    }
  }
  row.push_back(partition_summaries(table, manifest));
  return row;
}

}  // namespace

BatchReader manifests(const Subject& subject, Reach reach) {
  const Type summary =
      struct_type({required("contains_null", Boolean), optional("contains_nan", Boolean),
                   optional("lower_bound", String), optional("upper_bound", String)});
  std::vector<Field> columns{required("content", Int), required("path", String),
                             required("length", Long), required("partition_spec_id", Int),
                             required("added_snapshot_id", Long)};
  for (const std::string_view content : {"data", "delete"}) {
    for (const std::string_view status : {"added", "existing", "deleted"}) {
      columns.push_back(optional(format_text("{}_{}_files_count", status, content), Int));
    }
  }
  columns.push_back(required("partition_summaries", list_type(summary, true)));
  if (reach == Reach::All) {
    columns.push_back(required("reference_snapshot_id", Long));
    columns.push_back(optional("key_metadata", Binary));
  }

  const std::vector<SnapshotPtr> snapshots = snapshots_in(subject, reach);
  return stream_rows(std::move(columns), snapshots.size(), [=, table = subject.table](size_t i) {
    Rows rows;
    for (const ManifestFile& manifest : read_manifest_list(table, *snapshots[i])) {
      Row& row = rows.emplace_back(manifest_row(*table.metadata, manifest));
      if (reach == Reach::All) {
        row.insert(row.end(), {snapshots[i]->id, cell(manifest.key_metadata)});
      }
    }
    return rows;
  });
}

}  // namespace bergy::inspect
