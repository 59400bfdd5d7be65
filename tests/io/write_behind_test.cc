#include "io/write_behind.h"

#include <latch>

#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "support/folders.h"

namespace bergy {
namespace {

using test::Fails;

class WriteBehindTest : public testing::Test {
 protected:
  test::TempFolder folder;
  std::shared_ptr<test::FaultyFileIO> storage = std::make_shared<test::FaultyFileIO>();
  WriteBehind files{storage, {}};
};

TEST_F(WriteBehindTest, FilesAreReadableAtOnceAndStoredSideBySide) {
  std::latch all_here(3);
  storage->before = [&](std::string_view operation, const std::string&) {
    if (operation == "close") all_here.arrive_and_wait();
  };
  files.write(folder / "a", "first");
  files.write(folder / "b", "second");
  EXPECT_EQ(files.read(folder / "a"), "first");
  EXPECT_TRUE(files.exists(folder / "b"));

  all_here.count_down();
  files.finish();
  EXPECT_EQ(test::read_file(folder / "a"), "first");
  EXPECT_EQ(test::read_file(folder / "b"), "second");
}

TEST_F(WriteBehindTest, FinishReportsAFileThatWasNotStored) {
  storage->before = [](std::string_view operation, const std::string& location) {
    if (operation == "close" && location.ends_with("/b")) fail(ErrorKind::Io, "disk full");
  };
  for (const char* name : {"a", "b", "c"}) files.write(folder / name, "bytes");
  EXPECT_THAT([&] { files.finish(); }, Fails(ErrorKind::Io, "disk full"));
}

TEST_F(WriteBehindTest, ARemovedFileDoesNotAppearLater) {
  const std::string location = folder / "a";
  files.write(location, "bytes");
  files.remove({&location, 1});
  files.finish();
  EXPECT_FALSE(files.exists(location));
}

TEST_F(WriteBehindTest, AFileThatGrowsLargeIsStoredWholeAtOnce) {
  const std::string rest(size_t{2} << 20, 'x');
  const std::unique_ptr<OutputFile> out = files.create(folder / "a");
  out->write("start");
  out->write(rest);
  EXPECT_EQ(out->position(), std::ssize(rest) + 5);
  out->close();
  EXPECT_TRUE(storage->read(folder / "a") == "start" + rest);
}

TEST_F(WriteBehindTest, FilesBeyondTheBudgetAreStoredAtOnce) {
  const std::string bytes(size_t{1} << 20, 'x');
  for (int i = 0; i < 9; ++i) files.write(folder / std::to_string(i), bytes);
  EXPECT_EQ(storage->read(folder / "8").size(), bytes.size());
}

}  // namespace
}  // namespace bergy
