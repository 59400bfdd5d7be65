#include "manifest/manifest_list.h"

#include <algorithm>

#include "avro/container.h"
#include "avro/iceberg_types.h"
#include "base/error.h"
#include "format/limits.h"
#include "format/metadata_json.h"
#include "manifest/entry_rules.h"
#include "manifest/manifest_reader.h"
#include "manifest/manifest_schema.h"
#include "manifest/record_view.h"

namespace bergy {
namespace {

using namespace list_field;

std::vector<PartitionSummary> decode_summaries(const RecordView& manifest, RecordView& record) {
  std::vector<PartitionSummary> summaries;
  manifest.for_each_item(kPartitions, [&](avro::Decoder& decoder) {
    record.locate(decoder);
    PartitionSummary& summary = summaries.emplace_back();
    check_key_fields(ErrorKind::Corrupt, "a manifest's partition summary", summaries.size());
    summary.contains_null = record.get(kContainsNull).read_bool();
    summary.contains_nan = record.find_bool(kContainsNan);
    summary.lower_bound = record.find_bytes(kLowerBound);
    summary.upper_bound = record.find_bytes(kUpperBound);
  });
  return summaries;
}

ManifestFile decode_manifest(const RecordView& record, const Snapshot& snapshot) {
  const int32_t content = record.find_int(kContent).value_or(0);
  if (content != 0 && content != 1) {
    fail(ErrorKind::Corrupt, "a manifest has the unknown content {}", content);
  }
  ManifestFile manifest{
      .path = std::string(record.get_bytes(kPath)),
      .length = record.get_long(kLength),
      .spec_id = record.get_int(kSpecId),
      .content = static_cast<ManifestContent>(content),
      .sequence_number = record.find_long(kSequenceNumber).value_or(0),
      .min_sequence_number = record.find_long(kMinSequenceNumber).value_or(0),
      .added_snapshot_id = record.find_long(kAddedSnapshotId).value_or(snapshot.id),
      .added_files = record.find_int(kAddedFiles),
      .existing_files = record.find_int(kExistingFiles),
      .deleted_files = record.find_int(kDeletedFiles),
      .added_rows = record.find_long(kAddedRows),
      .existing_rows = record.find_long(kExistingRows),
      .deleted_rows = record.find_long(kDeletedRows),
      .first_row_id = record.find_long(kFirstRowId)};
  manifest.key_metadata = record.find_bytes(kKeyMetadata);
  return manifest;
}

// A list has no recorded length, so one that is cut between blocks looks whole. Ours say in their
// header how many manifests follow. Another writer's usually has one block, and losing it would
// make the table look empty.
constexpr std::string_view kCountKey = "bergy.manifest-count";

void check_whole(const Snapshot& snapshot, const Properties& header, int64_t manifests) {
  const auto written = parse_integer(text_property(header, kCountKey));
  if (written && manifests < *written) {
    fail(ErrorKind::Corrupt, "the manifest list ends after {} of its {} manifests", manifests,
         *written);
  }
  if (manifests > 0) return;
  if (const int64_t files = snapshot.summary.count("total-data-files").value_or(0); files > 0) {
    fail(ErrorKind::Corrupt, "the manifest list is empty, but its snapshot has {} data files",
         files);
  }
}

std::vector<ManifestFile> read_list_file(FileIO& io, const Snapshot& snapshot) {
  static LayoutCache cache(manifest_file_fields(kLatestFormatVersion));
  avro::ContainerReader file(io.open(snapshot.manifest_list, std::nullopt));
  const std::shared_ptr<const RecordLayout> layout = cache.get(file.schema_json());
  const avro::Node* partitions = layout->node(kPartitions);
  const RecordLayout summary_layout(
      partitions ? partitions->members[0].type.non_null() : avro::Node{.kind = avro::Kind::Record},
      partition_summary_fields());
  RecordView record(*layout);
  RecordView summary(summary_layout);
  std::vector<ManifestFile> manifests;
  record.for_each_record(file, [&] {
    ManifestFile& manifest = manifests.emplace_back(decode_manifest(record, snapshot));
    if (record.has(kPartitions)) manifest.partitions = decode_summaries(record, summary);
  });
  check_whole(snapshot, file.metadata(), std::ssize(manifests));
  return manifests;
}

int32_t spec_id_in_header(const TableMetadata& table, const Properties& header) {
  if (const auto id = parse_integer(text_property(header, "partition-spec-id"))) {
    return static_cast<int32_t>(*id);
  }
  const auto fields = parse_partition_fields(text_property(header, "partition-spec", "[]"));
  const auto spec = std::ranges::find(table.specs, fields, &PartitionSpec::fields);
  return spec == table.specs.end() ? 0 : spec->id;
}

// Where a snapshot lists its manifests itself, only their headers describe them.
ManifestFile describe_manifest(const TableContext& table, const Snapshot& snapshot,
                               const std::string& path) {
  const avro::ContainerReader file(table.io->open(path, std::nullopt));
  return {.path = path,
          .length = file.file_size(),
          .spec_id = spec_id_in_header(*table.metadata, file.metadata()),
          .sequence_number = 0,
          .min_sequence_number = 0,
          .added_snapshot_id = snapshot.id};
}

// From version 2 on a list needs the counts that version 1 could leave out.
void fill_in_counts(const TableContext& table, ManifestFile& manifest) {
  if (manifest.added_files && manifest.existing_files && manifest.deleted_files &&
      manifest.added_rows && manifest.existing_rows && manifest.deleted_rows) {
    return;
  }
  ManifestFile counted = manifest;
  clear_counts(counted);
  read_manifest(table, manifest, {.include_deleted = true, .metrics_for = kNoMetrics},
                [&](ManifestEntry&& entry) { count_entry(counted, entry); });
  manifest = std::move(counted);
}

void encode_manifest(avro::Encoder& out, int version, const ManifestFile& manifest) {
  out.write_bytes(manifest.path);
  out.write_long(manifest.length);
  out.write_long(manifest.spec_id);
  if (version >= 2) {
    out.write_long(static_cast<int64_t>(manifest.content));
    out.write_long(manifest.sequence_number);
    out.write_long(manifest.min_sequence_number);
  }
  out.write_long(manifest.added_snapshot_id);
  for (const std::optional<int64_t> count : std::initializer_list<std::optional<int64_t>>{
           manifest.added_files, manifest.existing_files, manifest.deleted_files,
           manifest.added_rows, manifest.existing_rows, manifest.deleted_rows}) {
    if (version >= 2 || out.write_presence(count.has_value())) out.write_long(*count);
  }
  if (out.write_presence(manifest.partitions.has_value())) {
    out.write_items(*manifest.partitions, [&](const PartitionSummary& summary) {
      out.write_bool(summary.contains_null);
      if (out.write_presence(summary.contains_nan.has_value()))
        out.write_bool(*summary.contains_nan);
      out.write_optional(summary.lower_bound);
      out.write_optional(summary.upper_bound);
    });
  }
  out.write_optional(manifest.key_metadata);
  if (version >= 3) out.write_optional(manifest.first_row_id);
}

Properties list_header(int version, const Snapshot& snapshot) {
  Properties header = {
      {"snapshot-id", std::to_string(snapshot.id)},
      {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
      {"format-version", std::to_string(version)}};
  if (version >= 2) header["sequence-number"] = std::to_string(snapshot.sequence_number);
  if (version >= 3) header["first-row-id"] = std::to_string(*snapshot.first_row_id);
  return header;
}

}  // namespace

std::vector<ManifestFile> read_manifest_list(const TableContext& table, const Snapshot& snapshot) {
  if (snapshot.key_id) {
    fail(ErrorKind::Unsupported, "snapshot {} is encrypted, and Bergy does not decrypt tables",
         snapshot.id);
  }
  if (!snapshot.manifest_list.empty()) {
    return with_context({.file = snapshot.manifest_list},
                        [&] { return read_list_file(*table.io, snapshot); });
  }
  std::vector<ManifestFile> manifests(snapshot.manifests.size());
  parallel_for(table.runtime, manifests.size(), [&](size_t i) {
    const std::string& path = snapshot.manifests[i];
    manifests[i] =
        with_context({.file = path}, [&] { return describe_manifest(table, snapshot, path); });
  });
  return manifests;
}

int64_t write_manifest_list(const TableContext& table, const Snapshot& snapshot,
                            std::vector<ManifestFile> manifests) {
  const int version = table.metadata->format_version;
  if (version >= 3 && !snapshot.first_row_id) {
    fail(ErrorKind::InvalidArgument, "a snapshot of a version 3 table needs a first row id");
  }
  int64_t row_ids = 0;
  for (ManifestFile& manifest : manifests) {
    if (version == 1 && manifest.content != ManifestContent::Data) {
      fail(ErrorKind::InvalidArgument, "a version 1 table cannot have delete files");
    }
    for (int64_t* number : {&manifest.sequence_number, &manifest.min_sequence_number}) {
      if (*number == kUnassignedSequenceNumber) *number = snapshot.sequence_number;
    }
    if (version >= 2) fill_in_counts(table, manifest);
    if (version >= 3 && manifest.content == ManifestContent::Data && !manifest.first_row_id) {
      manifest.first_row_id = *snapshot.first_row_id + row_ids;
      const Int128 rows = Int128{*manifest.added_rows} + *manifest.existing_rows;
      if (rows < 0 || *manifest.first_row_id + rows > INT64_MAX) {
        fail(ErrorKind::Corrupt, "{} claims more rows than there are row ids", manifest.path);
      }
      row_ids += static_cast<int64_t>(rows);
    }
  }

  Properties header = list_header(version, snapshot);
  header.emplace(kCountKey, std::to_string(manifests.size()));
  avro::ContainerWriter file(table.io->create(snapshot.manifest_list),
                             avro::to_avro(manifest_file_fields(version), "manifest_file"),
                             std::move(header), {}, *table.runtime.random);
  for (const ManifestFile& manifest : manifests) {
    encode_manifest(file.encoder(), version, manifest);
    file.end_record();
  }
  file.close_metadata();
  return row_ids;
}

}  // namespace bergy
