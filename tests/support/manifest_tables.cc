#include "support/manifest_tables.h"

#include <nlohmann/json.hpp>

#include "format/metadata_json.h"
#include "format/value_codec.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_writer.h"

namespace bergy::test {

ManifestTable::ManifestTable(int format_version)
    : metadata_(std::make_shared<TableMetadata>()),
      context_{.metadata = metadata_, .io = make_file_io()} {
  metadata_->format_version = format_version;
  metadata_->location = folder_.path();
  metadata_->schemas = {{.fields = {{.id = 1, .name = "id", .type = {TypeKind::Long}},
                                    {.id = 2, .name = "region", .type = {TypeKind::String}},
                                    {.id = 3, .name = "day", .type = {TypeKind::Date}},
                                    {.id = 4, .name = "price", .type = {TypeKind::Double}}}}};
  metadata_->specs = {{.id = 0},
                      {.id = 1, .fields = {{2, 1000, "region", parse_transform("identity")}}},
                      {.id = 2, .fields = {{1, 1001, "id_bucket", parse_transform("bucket[4]")}}}};
  context_.runtime.random = seeded_random(1);
}

Filter ManifestTable::filter(const std::string& text) const {
  return bind_predicate(text, metadata_->schema());
}

std::string ManifestTable::new_location() {
  return metadata_file_location(*metadata_, std::to_string(++files_) + ".avro");
}

ManifestFile ManifestTable::write(const std::vector<ManifestEntry>& entries,
                                  int64_t sequence_number) {
  const DataFile& first = entries.at(0).file;
  ManifestWriter writer(context_,
                        {.location = new_location(),
                         .spec_id = first.spec_id,
                         .content = first.content == FileContent::Data ? ManifestContent::Data
                                                                       : ManifestContent::Deletes,
                         .snapshot_id = 100});
  for (const ManifestEntry& entry : entries) writer.add(entry);
  ManifestFile manifest = writer.finish();
  manifest.sequence_number = sequence_number;
  if (manifest.min_sequence_number == kUnassignedSequenceNumber)
    manifest.min_sequence_number = sequence_number;
  return manifest;
}

SnapshotPtr ManifestTable::snapshot(std::vector<ManifestFile> manifests) {
  const Snapshot snapshot{
      .id = 100, .sequence_number = 50, .manifest_list = new_location(), .first_row_id = 0};
  write_manifest_list(context_, snapshot, std::move(manifests));
  return std::make_shared<Snapshot>(snapshot);
}

ColumnMetrics long_metrics(int32_t field_id, int64_t lower, int64_t upper, int64_t nulls) {
  return {.field_id = field_id,
          .value_count = 10,
          .null_count = nulls,
          .lower_bound = encode_value({TypeKind::Long}, lower),
          .upper_bound = encode_value({TypeKind::Long}, upper)};
}

DataFile data_file(std::string path, std::optional<std::string> region,
                   std::vector<ColumnMetrics> metrics) {
  DataFile file{.path = std::move(path),
                .record_count = 10,
                .size_bytes = 1000,
                .metrics = std::move(metrics)};
  if (region) {
    file.spec_id = 1;
    file.partition.emplace_back(*region);
  }
  return file;
}

DataFile position_deletes(std::string path, std::optional<std::string> region) {
  DataFile file = data_file(std::move(path), std::move(region));
  file.content = FileContent::PositionDeletes;
  return file;
}

DataFile equality_deletes(std::string path, std::vector<int32_t> field_ids,
                          std::optional<std::string> region, std::vector<ColumnMetrics> metrics) {
  DataFile file = data_file(std::move(path), std::move(region), std::move(metrics));
  file.content = FileContent::EqualityDeletes;
  file.equality_ids = std::move(field_ids);
  return file;
}

DataFile deletion_vector(std::string path, std::string data_path,
                         std::optional<std::string> region) {
  DataFile file = position_deletes(std::move(path), std::move(region));
  file.format = FileFormat::Puffin;
  file.referenced_data_file = std::move(data_path);
  file.content_offset = 4;
  file.content_size_bytes = 40;
  return file;
}

ManifestEntry added(DataFile file, std::optional<int64_t> sequence_number) {
  return {.snapshot_id = 100, .sequence_number = sequence_number, .file = std::move(file)};
}

std::vector<CorpusManifests> corpus_manifests() {
  const std::optional<std::string> corpus = corpus_folder();
  if (!corpus) return {};
  const nlohmann::json expected = nlohmann::json::parse(read_file(*corpus + "/expected.json"));
  std::vector<CorpusManifests> tables;
  for (const auto& [name, figures] : expected.items()) {
    const std::string folder = *corpus + "/tables/" + name;
    const auto metadata = std::make_shared<TableMetadata>(parse_table_metadata(
        read_file(folder + "/metadata/" + figures["metadata"].get<std::string>())));
    tables.push_back({.name = name,
                      .table = {.metadata = metadata,
                                .io = relocate(make_file_io(), metadata->location, folder)},
                      .rows = figures["rows"].get<int64_t>()});
  }
  return tables;
}

}  // namespace bergy::test
