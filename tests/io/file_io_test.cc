#include "io/file_io.h"

#include <filesystem>

#include "io/location.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy {
namespace {

using test::Fails;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::vector<std::string> listing(FileIO& io, const std::string& folder) {
  std::vector<std::string> locations;
  io.list(folder, [&](const FileInfo& file) { locations.push_back(file.location); });
  return locations;
}

class LocalFiles : public testing::Test {
 protected:
  test::TempFolder folder;
  std::shared_ptr<FileIO> io = make_file_io();
};

TEST_F(LocalFiles, EverySpellingOfAPathReachesTheSameFile) {
  io->write(folder / "a/b/c", "bytes");
  for (const std::string prefix : {"", "file:", "file://", "FILE://localhost"}) {
    EXPECT_EQ(io->read(prefix + (folder / "a/b/c")), "bytes") << prefix;
  }
}

TEST_F(LocalFiles, LocationsAreNotDecoded) {
  io->write("file://" + (folder / "k%231=a%2Fb c#?/f"), "bytes");
  EXPECT_EQ(test::read_file(folder / "k%231=a%2Fb c#?/f"), "bytes");
}

TEST_F(LocalFiles, SmallAndLargeWritesArriveInOrder) {
  std::string expected;
  const auto file = io->create(folder / "f");
  for (const size_t size : {1, 70'000, 0, 65'535, 3, 200'000, 5}) {
    const std::string piece(size, static_cast<char>('a' + (size % 26)));
    file->write(piece);
    expected += piece;
    EXPECT_EQ(file->position(), std::ssize(expected));
  }
  file->close();
  EXPECT_EQ(test::read_file(folder / "f"), expected);
  EXPECT_THAT([&] { file->write("late"); }, Fails(ErrorKind::Io, "closed"));
}

TEST_F(LocalFiles, AReadOutsideTheFileIsCorruption) {
  io->write(folder / "f", "12345");
  const auto file = io->open(folder / "f", {});
  std::string out(2, ' ');
  file->read_at(3, out);
  EXPECT_EQ(out, "45");
  for (const int64_t offset : {int64_t{4}, int64_t{-1}, INT64_MAX}) {
    EXPECT_THAT([&] { file->read_at(offset, out); }, Fails(ErrorKind::Corrupt, folder / "f"));
  }
}

TEST_F(LocalFiles, WhatCannotBeOpenedIsNamed) {
  EXPECT_THAT([&] { io->read(folder / "none"); }, Fails(ErrorKind::NotFound, folder / "none"));
  EXPECT_THAT([&] { io->read(folder.path()); }, Fails(ErrorKind::Io, "not a file"));
  EXPECT_THAT([&] { io->read(folder / std::string("a\0b", 3)); },
              Fails(ErrorKind::InvalidArgument));
  EXPECT_THAT([&] { io->exists("tape://shelf/f"); }, Fails(ErrorKind::Unsupported, "'tape:'"));
}

TEST_F(LocalFiles, AListingKeepsTheCallersSpellingAndStaysInsideTheFolder) {
  for (const char* name : {"t/a", "t/deep/b", "t2/c"}) io->write(folder / name, "x");
  std::filesystem::create_directory_symlink(folder / "t2", folder / "t/link");
  const std::string root = "file:" + (folder / "t");
  EXPECT_THAT(listing(*io, root), UnorderedElementsAre(root + "/a", root + "/deep/b"));
  EXPECT_THAT(listing(*io, folder / "none"), IsEmpty());
}

TEST_F(LocalFiles, RemovalTriesEveryFileBeforeItFails) {
  io->write(folder / "sub/a", "x");
  const std::vector locations = {folder / "none", folder / "sub", folder / "sub/a"};
  EXPECT_THAT([&] { io->remove(locations); }, Fails(ErrorKind::Io, folder / "sub"));
  EXPECT_FALSE(io->exists(folder / "sub/a"));
}

TEST_F(LocalFiles, AMovedTableIsFoundHoweverItsOldPlaceIsSpelled) {
  io->write(folder / "copy/data/f", "bytes");
  for (const auto& [recorded, location] :
       std::vector<std::pair<std::string, std::string>>{{"./t", "t/data/f"},
                                                        {"t/", "./t/data/f"},
                                                        {"file:/old/t", "file:///old/t/data/f"},
                                                        {"s3a://bucket/t", "s3://bucket/t/data/f"},
                                                        {folder.path(), folder / "copy/data/f"}}) {
    EXPECT_EQ(relocate(io, recorded, folder / "copy")->read(location), "bytes") << recorded;
  }
  const auto moved = relocate(io, "/old/t", folder / "co");
  EXPECT_FALSE(moved->exists("/old/tpy/data/f"));
  EXPECT_THAT(listing(*relocate(io, "/old/t", folder / "copy"), "/old/t/data"),
              ElementsAre("/old/t/data/f"));
}

TEST(Location, JoiningAddsOneSlashAndTidiesNothingElse) {
  EXPECT_EQ(join_location("s3://b/t//x/", "/f"), "s3://b/t//x/f");
  EXPECT_EQ(join_location("file:///", "f"), "file:///f");
  EXPECT_EQ(join_location("/", "f"), "/f");
}

TEST(Location, PathsBecomeAbsoluteUrisAndUrisStay) {
  const std::string here = "file://" + std::filesystem::current_path().string();
  EXPECT_EQ(absolute_location("./a/../b/"), here + "/b");
  EXPECT_EQ(absolute_location("file:10:30"), here + "/10:30");
  EXPECT_EQ(absolute_location("/"), "file:///");
  EXPECT_EQ(absolute_location("file:/a//b/"), "file:/a//b");
  EXPECT_EQ(absolute_location("s3://b/a/../c//"), "s3://b/a/../c");
  EXPECT_EQ(local_path("s3://b/a"), std::nullopt);
}

}  // namespace
}  // namespace bergy
