#include "catalog/metadata_files.h"

#include <filesystem>

#include "base/compression.h"
#include "catalog/catalog_backend.h"
#include "catalog/metadata_cache.h"
#include "format/metadata_json.h"
#include "support/errors.h"
#include "support/folders.h"
#include "support/sample_metadata.h"

namespace bergy {
namespace {

using testing::EndsWith;

std::string unique_name(int version) {
  return format_text("{:05}-5b0c1a52-8d0e-4c7b-9a51-3f6f0d1e2a77.metadata.json", version);
}

class TableFolder : public testing::Test {
 protected:
  void put(const std::string& name) {
    const std::string json = to_json(test::sample_metadata());
    io->write(folder / ("metadata/" + name),
              name.contains("gz") ? compress(Codec::Gzip, json) : json);
  }
  std::string newest() { return load_table_at(io, folder.path(), false).metadata_location; }

  test::TempFolder folder;
  std::shared_ptr<FileIO> io = make_file_io();
};

TEST_F(TableFolder, WithoutAHintTheHighestVersionWins) {
  EXPECT_THAT([&] { newest(); }, test::Fails(ErrorKind::NotFound, folder.path()));
  for (const int version : {99'999, 100'000, 2}) put(unique_name(version));
  EXPECT_THAT(newest(), EndsWith(unique_name(100'000)));
}

TEST_F(TableFolder, AHintThatLagsIsFollowedForwardAndABrokenOneIgnored) {
  for (const char* name : {"v9.metadata.json", "v10.gz.metadata.json", "v11.metadata.json.gz"})
    put(name);
  for (const char* hint : {"9\n", "", "40", "../x"}) {
    test::write_file(folder / "metadata/version-hint.text", hint);
    EXPECT_THAT(newest(), EndsWith("v11.metadata.json.gz")) << hint;
  }
}

TEST_F(TableFolder, AHintMayNameAFile) {
  for (const int version : {1, 2}) put(unique_name(version));
  test::write_file(folder / "metadata/version-hint.text", split(unique_name(1), '.')[0]);
  EXPECT_THAT(newest(), EndsWith(unique_name(1)));
}

TEST_F(TableFolder, EveryCopiedTableOfTheCorpusFindsItsManifests) {
  const auto corpus = test::corpus_folder();
  if (!corpus) GTEST_SKIP() << test::kNoCorpus;
  int seen = 0;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(*corpus + "/tables")) {
    if (path.filename() != "metadata") continue;
    const LoadedTable by_folder = load_table_at(io, path.parent_path(), true);
    const LoadedTable by_file = load_table_at(io, by_folder.metadata_location, true);
    if (const SnapshotPtr head = by_folder.metadata->head()) {
      const std::string file = head->manifests.empty() ? head->manifest_list : head->manifests[0];
      EXPECT_TRUE(by_folder.io->exists(file) && by_file.io->exists(file)) << path;
    }
    ++seen;
  }
  EXPECT_GE(seen, 26);
}

TEST(MetadataCache, TheLeastRecentlyUsedEntryMakesRoom) {
  const auto table = std::make_shared<const TableMetadata>();
  MetadataCache cache(1000);
  cache.insert(unique_name(1), table);
  cache.insert(unique_name(2), table);
  cache.find(unique_name(1));
  cache.insert(unique_name(3), table);
  EXPECT_TRUE(cache.find(unique_name(1)));
  EXPECT_FALSE(cache.find(unique_name(2)));
}

TEST(MetadataCache, ANameThatMayBeUsedAgainIsNotKept) {
  MetadataCache cache;
  cache.insert("t/metadata/v1.metadata.json", std::make_shared<const TableMetadata>());
  EXPECT_FALSE(cache.find("t/metadata/v1.metadata.json"));
}

}  // namespace
}  // namespace bergy
