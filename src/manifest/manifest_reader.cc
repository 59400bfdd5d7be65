#include "manifest/manifest_reader.h"

#include <algorithm>

#include "avro/container.h"
#include "base/error.h"
#include "manifest/entry_decoder.h"
#include "manifest/manifest_schema.h"

namespace bergy {
namespace {

std::shared_ptr<const RecordLayout> entry_layout(std::string_view schema_json) {
  // A partition struct without fields is kept whole, to be read by each manifest's own spec.
  static LayoutCache cache(manifest_entry_fields(kLatestFormatVersion, {.kind = TypeKind::Struct}));
  return cache.get(schema_json);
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
                     const EntrySelection& selection,
                     const std::function<void(ManifestEntry&&)>& visit) {
  if (manifest.key_metadata && !manifest.key_metadata->empty()) {
    fail(ErrorKind::Unsupported, "the manifest is encrypted, and Bergy does not decrypt tables");
  }
  avro::ContainerReader file(table.io->open(manifest.path, manifest.length));
  const std::shared_ptr<const RecordLayout> layout = entry_layout(file.schema_json());
  RecordView record(*layout);
  EntryDecoder decoder(*table.metadata, manifest, selection, *layout, record);
  int64_t entries = 0;
  int64_t skipped = 0;
  record.for_each_record(file, [&] {
    ++entries;
    const bool live = decoder.begin_entry() != EntryStatus::Deleted;
    if (!live && !selection.include_deleted) return;
    if (decoder.is_selected()) {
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
                      const EntrySelection& selection,
                      const std::function<void(ManifestEntry&&)>& visit) {
  return with_context({.file = manifest.path},
                      [&] { return read_entries(table, manifest, selection, visit); });
}

std::vector<ManifestEntry> read_manifest(const TableContext& table, const ManifestFile& manifest,
                                         const EntrySelection& selection) {
  std::vector<ManifestEntry> entries;
  read_manifest(table, manifest, selection,
                [&](ManifestEntry&& entry) { entries.push_back(std::move(entry)); });
  return entries;
}

}  // namespace bergy
