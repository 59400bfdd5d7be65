#include "maintain/copy/staging.h"

#include "catalog/metadata_files.h"
#include "data/arrow_types.h"
#include "data/file_reader.h"
#include "data/write/rolling_writer.h"
#include "format/metadata_columns.h"
#include "format/metadata_json.h"
#include "format/position_schema.h"
#include "io/aliases.h"
#include "io/location.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "manifest/manifest_writer.h"
#include "manifest/puffin.h"

namespace bergy {

Staging::Staging(TableContext table, const RewritePathOptions& options, std::string folder)
    : table_(std::move(table)),
      source_(join_location(comparable_location(absolute_location(options.source_prefix)), "")),
      target_(absolute_location(options.target_prefix)),
      folder_(std::move(folder)),
      adds_to_copy_(options.copy_files && !options.start_version.empty()) {
  if (join_location(comparable_location(target_), "") == source_) {
    fail(ErrorKind::InvalidArgument, "the source and the target prefix are both '{}'", target_);
  }
  target_of(table_.metadata->location);
}

Staging::~Staging() {
  std::vector<std::string> locations;
  for (const auto& [source, staged] : staged_) locations.push_back(staged.location);
  table_.io->discard(locations);
}

std::optional<std::string> Staging::relative_path(std::string_view location) const {
  const std::string spelled = comparable_location(location);
  if (!(spelled + '/').starts_with(source_)) return std::nullopt;
  return spelled.substr(std::min(source_.size(), spelled.size()));
}

std::string Staging::target_of(std::string_view location) const {
  const std::optional<std::string> path = relative_path(location);
  if (path) return path->empty() ? target_ : join_location(target_, *path);
  throw Error(ErrorKind::InvalidArgument,
              format_text("'{}' is not under the source prefix '{}'", location, source_),
              {.hint = "Choose a prefix that all the table's files have."});
}

std::string Staging::target_or_same(std::string_view location) const {
  return relative_path(location) ? target_of(location) : std::string(location);
}

std::string Staging::new_location(std::string_view source) const {
  target_of(source);
  return join_location(folder_, relative_path(source).value_or(""));
}

std::string Staging::staged_as(const std::string& location) const {
  const std::scoped_lock lock(mutex_);
  const auto found = staged_.find(location);
  return found == staged_.end() ? location : found->second.location;
}

void Staging::record(const std::string& source, Staged staged) {
  const std::scoped_lock lock(mutex_);
  staged_.emplace(source, std::move(staged));
}

void Staging::stage_position_deletes(const DataFile& file) {
  record(file.path, file.is_deletion_vector() ? stage_vectors(file) : stage_position_file(file));
}

Staging::Staged Staging::stage_vectors(const DataFile& file) const {
  const PuffinFooter old = read_puffin_footer(*table_.io, file.path);
  Staged staged{.location = new_location(file.path)};
  PuffinWriter writer(*table_.io, staged.location, old.properties);
  for (PuffinBlob blob : old.blobs) {
    const std::string bytes = read_puffin_blob(*table_.io, file.path, blob);
    const auto target = blob.properties.find("referenced-data-file");
    if (target != blob.properties.end()) target->second = target_or_same(target->second);
    writer.add(std::move(blob), bytes);
  }
  const PuffinFooter footer = writer.finish();
  staged.size_bytes = footer.file_size_bytes;
  for (size_t i = 0; i < old.blobs.size(); ++i)
    staged.vector_offsets[old.blobs[i].offset] = footer.blobs[i].offset;
  return staged;
}

Staging::Staged Staging::stage_position_file(const DataFile& file) const {
  // Written for an imagined table that keeps its files in the staging folder.
  TableContext imagined = table_;
  imagined.metadata = std::make_shared<const TableMetadata>(
      TableMetadata{.location = folder_,
                    .specs = {{}},
                    .properties = {{"write.format.default", to_lower(to_string(file.format))}}});
  const Schema schema = position_delete_schema();
  FileFactory files(imagined, {.content = FileContent::PositionDeletes,
                               .schema = schema,
                               .metrics_modes = {{reserved::kDeleteFilePath, kFullBounds},
                                                 {reserved::kDeletePosition, kFullBounds}},
                               .rolls = false});
  RollingWriter writer(files, {});
  const BatchReader rows = read_rows(table_, file, schema);
  std::string source;
  std::string target;
  while (const Batch batch = next_batch(*rows)) {
    const arrow::StringArray paths(batch->column_data(0));
    arrow::StringBuilder targets;
    for (int64_t row = 0; row < paths.length(); ++row) {
      if (paths.GetView(row) != source) target = target_or_same(source = paths.GetView(row));
      throw_if_failed(targets.Append(target));
    }
    writer.write(arrow::RecordBatch::Make(batch->schema(), batch->num_rows(),
                                          {value_or_throw(targets.Finish()), batch->column(1)}),
                 table_.runtime.memory_bytes / table_.runtime.executor->concurrency());
  }
  const std::vector<DataFile> written = writer.finish();
  files.keep();
  if (written.empty()) {
    Staged copy{.location = new_location(file.path), .size_bytes = file.size_bytes};
    table_.io->write(copy.location, table_.io->read(file.path));
    return copy;
  }
  return {.location = written[0].path,
          .size_bytes = written[0].size_bytes,
          .metrics = written[0].metrics};
}

void Staging::move_entry(ManifestEntry& entry) const {
  DataFile& file = entry.file;
  if (file.referenced_data_file)
    file.referenced_data_file = target_or_same(*file.referenced_data_file);
  if (file.content == FileContent::PositionDeletes) {
    const std::scoped_lock lock(mutex_);
    const auto found = staged_.find(file.path);
    if (found == staged_.end()) {
      file.metrics.clear();  // It is no longer live, and its bounds name the old paths.
    } else {
      const Staged& staged = found->second;
      file.size_bytes = staged.size_bytes;
      file.metrics = staged.metrics.value_or(std::vector<ColumnMetrics>());
      file.split_offsets.clear();
      if (file.is_deletion_vector()) {
        const auto offset = staged.vector_offsets.find(file.content_offset.value_or(-1));
        if (offset == staged.vector_offsets.end()) {
          fail(ErrorKind::Corrupt, "the footer of '{}' lacks one of its deletion vectors",
               file.path);
        }
        file.content_offset = offset->second;
      }
    }
  }
  file.path =
      entry.status == EntryStatus::Deleted ? target_or_same(file.path) : target_of(file.path);
}

void Staging::stage_manifest(const ManifestFile& manifest) {
  const std::string location = new_location(manifest.path);
  ManifestWriter writer(table_, {.location = location,
                                 .spec_id = manifest.spec_id,
                                 .content = manifest.content,
                                 .snapshot_id = manifest.added_snapshot_id});
  // Row ids that are inherited stay so, since each list that has the manifest may give others.
  ManifestFile unnumbered = manifest;
  unnumbered.first_row_id.reset();
  read_manifest(table_, unnumbered, {.include_deleted = true}, [&](ManifestEntry&& entry) {
    move_entry(entry);
    writer.add(entry);
  });
  int64_t length = writer.finish().length;
  // One that an earlier run copied stays, with the schema and the format version of its day.
  if (const std::string target = target_of(manifest.path);
      adds_to_copy_ && table_.io->exists(target)) {
    length = table_.io->open(target, std::nullopt)->size();
  }
  record(manifest.path, {.location = location, .size_bytes = length});
}

void Staging::stage_list(const Snapshot& snapshot) {
  std::vector<ManifestFile> manifests = read_manifest_list(table_, snapshot);
  for (ManifestFile& manifest : manifests) {
    const std::scoped_lock lock(mutex_);
    manifest.length = staged_.at(manifest.path).size_bytes;
    manifest.path = target_of(manifest.path);
  }
  // A list from before an upgrade stays of its own version, which has no row ids to give.
  const TableMetadata& metadata = *table_.metadata;
  const int version = snapshot.first_row_id          ? metadata.format_version
                      : snapshot.sequence_number > 0 ? 2
                                                     : 1;
  TableContext of_its_time = table_;
  of_its_time.metadata =
      std::make_shared<const TableMetadata>(TableMetadata{.format_version = version});
  Snapshot staged = snapshot;
  staged.manifest_list = new_location(snapshot.manifest_list);
  write_manifest_list(of_its_time, staged, std::move(manifests));
  record(snapshot.manifest_list, {.location = staged.manifest_list});
}

void Staging::stage_metadata(const std::string& location, TableMetadata metadata) {
  metadata.location = target_or_same(metadata.location);
  for (auto& [key, value] : metadata.properties) {
    if (key.starts_with("write.") && key.ends_with(".path")) value = target_of(value);
  }
  for (SnapshotPtr& snapshot : metadata.snapshots) {
    auto moved = std::make_shared<Snapshot>(*snapshot);
    if (!moved->manifest_list.empty()) moved->manifest_list = target_of(moved->manifest_list);
    for (std::string& path : moved->manifests) path = target_of(path);
    snapshot = std::move(moved);
  }
  // The copy must name no file of the original, which its own cleaning would delete.
  for (MetadataLogEntry& entry : metadata.metadata_log) entry.file = target_of(entry.file);
  for (auto& file : metadata.statistics) file.path = target_of(file.path);
  for (auto& file : metadata.partition_statistics) file.path = target_of(file.path);
  const std::string staged = new_location(location);
  table_.io->write(staged, encode_metadata_file(staged, to_json(metadata)));
  record(location, {.location = staged});
}

}  // namespace bergy
