#include "manifest/manifest_list.h"

#include "support/errors.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

TEST(ManifestList, ManifestsComeBackInEveryVersion) {
  for (const int version : {1, 2, 3}) {
    ManifestTable table(version);
    const int64_t sequence_number = version == 1 ? 0 : 3;
    std::vector manifests = {table.write({added(data_file("a", "eu"))}, sequence_number),
                             table.write({added(data_file("b"))}, sequence_number)};
    manifests[1].partitions.reset();
    manifests[1].key_metadata = "key";
    if (version == 1) manifests[1].added_rows.reset();
    if (version >= 3) manifests[0].first_row_id = manifests[1].first_row_id = 8;
    if (version >= 2) manifests.push_back(table.write({added(position_deletes("d"))}));
    EXPECT_EQ(read_manifest_list(table.context(), *table.snapshot(manifests)), manifests);
  }
}

TEST(ManifestList, NewManifestsTakeTheSnapshotsSequenceNumberAndTheNextRowIds) {
  ManifestTable table(3);
  std::vector manifests = {
      table.write({added(data_file("a")), {EntryStatus::Existing, 1, 0, 0, data_file("b")}},
                  kUnassignedSequenceNumber),
      table.write({added(position_deletes("d"))}, kUnassignedSequenceNumber),
      table.write({added(data_file("numbered"))}, 2),
      table.write({added(data_file("upgraded"))}, 1)};
  manifests[2].first_row_id = 5;
  const Snapshot snapshot{
      .id = 100, .sequence_number = 9, .manifest_list = table.new_location(), .first_row_id = 500};
  EXPECT_EQ(write_manifest_list(table.context(), snapshot, manifests), 30);

  const std::vector<ManifestFile> listed = read_manifest_list(table.context(), snapshot);
  EXPECT_EQ(listed[0].sequence_number, 9);
  EXPECT_EQ(listed[0].min_sequence_number, 0);
  EXPECT_EQ(listed[1].min_sequence_number, 9);
  EXPECT_EQ(listed[0].first_row_id, 500);
  EXPECT_EQ(listed[1].first_row_id, std::nullopt);
  EXPECT_EQ(listed[2].first_row_id, 5);
  EXPECT_EQ(listed[3].first_row_id, 520);
}

TEST(ManifestList, ManifestsNamedInTheSnapshotAreCountedAfterAnUpgrade) {
  ManifestTable table(1);
  const Snapshot old{.id = 7, .manifests = {table.write({added(data_file("a", "eu"))}).path}};
  table.metadata().format_version = 3;
  const SnapshotPtr next = table.snapshot(read_manifest_list(table.context(), old));
  const ManifestFile manifest = read_manifest_list(table.context(), *next).at(0);
  EXPECT_EQ(manifest.spec_id, 1);
  EXPECT_EQ(manifest.sequence_number, 0);
  EXPECT_EQ(manifest.added_rows, 10);
  EXPECT_EQ(manifest.deleted_files, 0);
}

TEST(ManifestList, ATruncatedListNeverLooksLikeAnEmptyTable) {
  ManifestTable table;
  Snapshot snapshot = *table.snapshot({table.write({added(data_file("a"))})});
  snapshot.summary = Summary(Properties{{"total-data-files", "1"}});
  for (int64_t size = std::ssize(read_file(snapshot.manifest_list)) - 1; size >= 0; --size) {
    std::filesystem::resize_file(snapshot.manifest_list, size);
    ASSERT_THAT([&] { read_manifest_list(table.context(), snapshot); },
                Fails(ErrorKind::Corrupt, snapshot.manifest_list));
  }
}

}  // namespace
}  // namespace bergy::test
