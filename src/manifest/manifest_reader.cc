#include "manifest/manifest_reader.h"

#include <algorithm>

#include "avro/container.h"
#include "base/error.h"
#include "manifest/column_bounds.h"
#include "manifest/entry_decoder.h"
#include "manifest/manifest_schema.h"

namespace bergy {
namespace {

std::shared_ptr<const RecordLayout> entry_layout(std::string_view schema_json) {
  // A partition struct without fields is kept whole, to be read by each manifest's own spec.
  static LayoutCache cache(manifest_entry_fields(kLatestFormatVersion, {.kind = TypeKind::Struct}));
  return cache.get(schema_json);
}

// Returns whether `node` held a fixed type that stands for nothing else.
bool turn_fixed_into_bytes(avro::Node& node) {
  bool found = node.kind == avro::Kind::Fixed && node.logical_type.empty();
  if (found) node = {.kind = avro::Kind::Bytes};
  for (avro::Member& member : node.members) found |= turn_fixed_into_bytes(member.type);
  return found;
}

// Whether the entries decode by `layout`, with fixed partition values that the list allows.
bool fits_summaries(const TableContext& table, const ManifestFile& manifest,
                    const RecordLayout& layout) {
  const Type type = table.metadata->partition_type(table.metadata->spec(manifest.spec_id));
  const bool has_summaries =
      manifest.partitions && manifest.partitions->size() == type.fields.size();
  const EntrySelection every_entry;
  bool fits = true;
  try {
    avro::ContainerReader file(table.io->open(manifest.path, manifest.length));
    RecordView record(layout);
    EntryDecoder decoder(*table.metadata, manifest, every_entry, layout, record);
    record.for_each_record(file, [&] {
      decoder.begin_entry();
      const Partition partition = decoder.decode().file.partition;
      for (size_t i = 0; has_summaries && i < partition.size(); ++i) {
        const auto* value = std::get_if<std::string>(&partition[i]);
        if (value == nullptr || type.fields[i].type.kind != TypeKind::Fixed) continue;
        const PartitionSummary& summary = (*manifest.partitions)[i];
        fits = fits && summary.lower_bound <= *value && *value <= summary.upper_bound;
      }
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Corrupt) throw;
    return false;
  }
  return fits;
}

// Some versions of Java put a length before each fixed partition value, against their own schema,
// and nothing in the header says which. Read by the schema, such a file may even decode, wrongly.
std::shared_ptr<const RecordLayout> layout_of(const TableContext& table,
                                              const ManifestFile& manifest,
                                              const avro::ContainerReader& file) {
  std::shared_ptr<const RecordLayout> declared = entry_layout(file.schema_json());
  const avro::Node* written = declared->node(entry_field::kPartition);
  const bool by_java = file.metadata().contains("iceberg.schema");
  if (!by_java || written == nullptr) return declared;
  if (avro::Node partition = *written; !turn_fixed_into_bytes(partition)) return declared;
  avro::Node schema = avro::parse_schema(file.schema_json());
  turn_fixed_into_bytes(schema);
  const std::shared_ptr<const RecordLayout> prefixed = entry_layout(avro::to_json(schema));
  return fits_summaries(table, manifest, *prefixed) ? prefixed : declared;
}

// Avro has no end marker, so a file cut between blocks looks whole. Tools that copy a table to new
// paths leave stale lengths behind, so a short file passes if it has every entry that the list
// counts.
void check_complete(const ManifestFile& manifest, int64_t length, int64_t entries) {
  if (length >= manifest.length) return;
  if (manifest.added_files && manifest.existing_files && manifest.deleted_files &&
      entries ==
          int64_t{*manifest.added_files} + *manifest.existing_files + *manifest.deleted_files) {
    return;
  }
  fail(ErrorKind::Corrupt, "the manifest is cut short: it has {} of its {} bytes", length,
       manifest.length);
}

int64_t read_entries(const TableContext& table, const ManifestFile& manifest,
                     const EntrySelection& selection, std::span<ColumnBounds> columns,
                     const std::function<void(ManifestEntry&&)>& visit) {
  if (manifest.key_metadata && !manifest.key_metadata->empty()) {
    fail(ErrorKind::Unsupported, "the manifest is encrypted, and Bergy does not decrypt tables");
  }
  avro::ContainerReader file(table.io->open(manifest.path, manifest.length));
  const std::shared_ptr<const RecordLayout> layout = layout_of(table, manifest, file);
  RecordView record(*layout);
  EntryDecoder decoder(*table.metadata, manifest, selection, *layout, record);
  int64_t entries = 0;
  int64_t skipped = 0;
  const BoundsOf last_added = [&](const Filter::Test& test) {
    const auto id_of = [](const ColumnBounds& list) { return list.column().field_id; };
    const ColumnBounds& list = *std::ranges::find(columns, test.field_id, id_of);
    return list[list.size() - 1];
  };
  record.for_each_record(file, [&] {
    ++entries;
    const bool live = decoder.begin_entry() != EntryStatus::Deleted;
    if (!live && !selection.include_deleted) return;
    for (ColumnBounds& list : columns) list.add(decoder.bounds_of(list.column()));
    if (columns.empty() ? decoder.is_selected() : decoder.is_selected(last_added)) {
      visit(decoder.decode());
    } else if (live) {
      ++skipped;
    }
  });
  check_complete(manifest, file.file_size(), entries);
  return skipped;
}

}  // namespace

bool might_hold(const TableMetadata& table, const ManifestFile& manifest,
                const EntrySelection& selection) {
  const bool has_deleted = selection.include_deleted && manifest.deleted_files != 0;
  if (!manifest.may_have_live_files() && !has_deleted) return false;
  const PartitionSpec& spec = table.spec(manifest.spec_id);
  return might_match(partition_filter_of(selection, spec), [&](const Filter::Test& test) {
    const auto field = std::ranges::find(spec.fields, test.field_id, &PartitionField::field_id);
    if (field == spec.fields.end() || !manifest.partitions ||
        manifest.partitions->size() != spec.fields.size()) {
      return Bounds{};
    }
    return bounds_from(test.type, (*manifest.partitions)[field - spec.fields.begin()]);
  });
}

int64_t read_manifest(const TableContext& table, const ManifestFile& manifest,
                      const EntrySelection& selection, std::span<ColumnBounds> columns,
                      const std::function<void(ManifestEntry&&)>& visit) {
  return with_context({.file = manifest.path},
                      [&] { return read_entries(table, manifest, selection, columns, visit); });
}

int64_t read_manifest(const TableContext& table, const ManifestFile& manifest,
                      const EntrySelection& selection,
                      const std::function<void(ManifestEntry&&)>& visit) {
  return read_manifest(table, manifest, selection, {}, visit);
}

std::vector<ManifestEntry> read_manifest(const TableContext& table, const ManifestFile& manifest,
                                         const EntrySelection& selection) {
  std::vector<ManifestEntry> entries;
  read_manifest(table, manifest, selection,
                [&](ManifestEntry&& entry) { entries.push_back(std::move(entry)); });
  return entries;
}

}  // namespace bergy
