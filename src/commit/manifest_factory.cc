#include "commit/manifest_factory.h"

#include "base/text.h"
#include "base/uuid.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_writer.h"

namespace bergy {

int64_t target_manifest_bytes(const TableMetadata& table) {
  return std::max<int64_t>(
      1, integer_property(table.properties, "commit.manifest.target-size-bytes", int64_t{8} << 20));
}

void place_after(const Snapshot* parent, const TableContext& table, Snapshot& snapshot) {
  const TableMetadata& metadata = *table.metadata;
  snapshot.parent_id = parent != nullptr ? std::optional(parent->id) : std::nullopt;
  snapshot.sequence_number = metadata.format_version == 1 ? 0 : metadata.last_sequence_number + 1;
  // A clock that is behind a rival's must not put history out of order.
  snapshot.timestamp_ms = std::max({table.runtime.clock->now_ms(), metadata.last_updated_ms,
                                    parent != nullptr ? parent->timestamp_ms + 1 : 0});
}

ManifestFactory::ManifestFactory(const Attempt& attempt, int64_t snapshot_id)
    : attempt_(attempt),
      snapshot_id_(snapshot_id),
      target_bytes_(target_manifest_bytes(*table().metadata)) {}

std::string ManifestFactory::new_location(std::string_view prefix, std::string_view suffix) const {
  const std::string uuid = random_uuid(*table().runtime.random);
  std::string location =
      metadata_file_location(*table().metadata, format_text("{}{}{}.avro", prefix, uuid, suffix));
  attempt_.written.add(location);
  return location;
}

std::vector<ManifestFile> ManifestFactory::write(
    int32_t spec_id, ManifestContent content,
    const std::function<void(const EntrySink&)>& fill) const {
  std::vector<ManifestFile> manifests;
  std::optional<ManifestWriter> writer;
  const auto finish = [&] {
    manifests.push_back(writer->finish());
    writer.reset();
  };
  fill([&](const ManifestEntry& entry) {
    if (!writer) {
      writer.emplace(table(), ManifestOptions{.location = new_location("", "-m0"),
                                              .spec_id = spec_id,
                                              .content = content,
                                              .snapshot_id = snapshot_id_});
    }
    writer->add(entry);
    if (writer->length() >= target_bytes_) finish();
  });
  if (writer) finish();
  return manifests;
}

void ManifestFactory::carry(ManifestEntry entry, const EntrySink& sink) const {
  if (entry.snapshot_id != snapshot_id_) {
    if (entry.status == EntryStatus::Deleted) return;
    entry.status = EntryStatus::Existing;
  } else if (entry.status == EntryStatus::Added) {
    // Its manifest is in no list yet, so it has inherited nothing real.
    if (entry.sequence_number == kUnassignedSequenceNumber) entry.sequence_number.reset();
    entry.file_sequence_number.reset();
  }
  sink(entry);
}

void ManifestFactory::write_list(Snapshot& snapshot,
                                 const std::vector<ManifestFile>& manifests) const {
  const bool has_row_ids = table().metadata->format_version >= 3;
  if (has_row_ids) snapshot.first_row_id = table().metadata->next_row_id;
  snapshot.manifest_list = new_location(format_text("snap-{}-", snapshot_id_), "");
  const int64_t row_ids = write_manifest_list(table(), snapshot, manifests);
  if (has_row_ids) snapshot.added_rows = row_ids;

  attempt_.used.push_back(snapshot.manifest_list);
  for (const ManifestFile& manifest : manifests) {
    if (manifest.added_snapshot_id == snapshot_id_) attempt_.used.push_back(manifest.path);
  }
}

}  // namespace bergy
