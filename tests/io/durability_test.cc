#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include <gmock/gmock.h>

#include "base/text.h"
#include "io/local_file_io.h"
#include "support/folders.h"

namespace {

thread_local std::vector<std::string>* synced = nullptr;

}  // namespace

// Takes the place of the C library's throughout this program.
extern "C" int fsync(int descriptor) {
  if (synced != nullptr) {
    synced->push_back(
        std::filesystem::read_symlink(bergy::format_text("/proc/self/fd/{}", descriptor)));
  }
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace bergy {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

class Durability : public testing::Test {
 protected:
  static std::vector<std::string> synced_by(const std::function<void()>& work) {
    std::vector<std::string> paths;
    synced = &paths;
    EXPECT_NO_THROW(work());
    synced = nullptr;
    return paths;
  }

  test::TempFolder temporary;
  std::string root = std::filesystem::canonical(temporary.path());
  std::shared_ptr<FileIO> io = make_local_file_io();
};

TEST_F(Durability, FoldersThatAnotherWriterMadeAreSyncedOnce) {
  std::filesystem::create_directories(root + "/a/b");
  EXPECT_THAT(synced_by([&] { io->write(root + "/a/b/1", "x"); }),
              IsSupersetOf({root + "/a/b/1", root + "/a/b", root + "/a", root}));
  EXPECT_THAT(synced_by([&] { io->write(root + "/a/b/2", "x"); }),
              ElementsAre(root + "/a/b/2", root + "/a/b"));
  EXPECT_THAT(synced_by([&] { make_folders(root + "/a/b"); }), IsSupersetOf({root + "/a", root}));
}

TEST_F(Durability, AFolderThatIsMadeAgainIsSyncedAgain) {
  io->write(root + "/a/1", "x");
  std::filesystem::remove_all(root + "/a");
  EXPECT_THAT(synced_by([&] { io->write(root + "/a/2", "x"); }), testing::Contains(root));
}

}  // namespace
}  // namespace bergy
