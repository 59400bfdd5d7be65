#include "maintain/file_profile.h"

#include <gmock/gmock.h>

#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

TEST(FileProfile, PartitionsBeyondTheBoundStillCountInTheSizes) {
  ManifestTable table;
  std::vector<ManifestEntry> entries;
  for (const char* region : {"a", "b", "c", "a", "a"}) {
    entries.push_back(added(data_file(std::to_string(entries.size()), region)));
  }
  entries.back().file.size_bytes = int64_t{1} << 30;
  const SnapshotPtr head = table.snapshot({table.write(entries)});
  table.metadata().snapshots = {head};
  table.metadata().refs["main"] = {head->id};

  const FileProfile profile =
      profile_files(table.context(), {.largest_partitions = 1, .max_partitions = 2});

  EXPECT_EQ(profile.partitions, 2);
  EXPECT_FALSE(profile.has_every_partition);
  ASSERT_EQ(profile.largest_partitions.size(), 1U);
  EXPECT_EQ(profile.largest_partitions[0].tally.files, 3);
  EXPECT_EQ(profile.sizes.front().tally.files, 4);
  EXPECT_EQ(profile.sizes.back().tally, (FileTally{1, int64_t{1} << 30}));
}

}  // namespace
}  // namespace bergy::test
