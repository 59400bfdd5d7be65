#include <condition_variable>

#include "io/remote/remote_file_io.h"
#include "support/errors.h"

namespace bergy {
namespace {

using test::Fails;
using testing::UnorderedElementsAre;

constexpr int64_t kMiB = 1 << 20;

// Has every file, all zeros and of one size, and records what is asked of it.
struct RecordingStore final : ObjectStore {
  StoreTraits traits() const override { return {.part_bytes = 4}; }

  Fetched get(const std::string& /*location*/, ByteRange range, const Runtime& runtime) override {
    std::unique_lock lock(mutex);
    gets.push_back(range);
    changed.notify_all();
    while (std::ssize(gets) < held_until_gets) {
      changed.wait_for(lock, std::chrono::milliseconds(5));
      runtime.cancellation->check();
    }
    return {std::string(std::clamp<int64_t>(size - range.offset, 0, range.length), '\0'), size,
            version};
  }

  std::string put_part(const Upload& /*upload*/, const Part& part,
                       const Runtime& /*runtime*/) override {
    if (part.bytes == "fail") fail(ErrorKind::Forbidden, "the part was refused");
    return part.bytes;
  }
  void finish_parts(const Upload&, std::span<const std::string> receipts, const Runtime&) override {
    outcome = join(receipts, "|");
  }
  void abort_parts(const Upload&, const Runtime&) override { outcome = "aborted"; }
  std::string begin_parts(const Upload&, const Runtime&) override { return ""; }
  void put(const Upload&, const std::string& bytes, const Runtime&) override { outcome = bytes; }
  std::optional<ObjectStatus> status(const std::string&, const Runtime&) override { return {}; }
  ListedPage list(const std::string&, const std::string&, const Runtime&) override {
    return {.continuations = {"again"}};
  }
  void remove(std::span<const std::string>, const Runtime&) override {}

  void await_gets(size_t count) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return gets.size() >= count; });
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<ByteRange> gets;
  int64_t size = 100 * kMiB;
  std::string version = "1";
  int held_until_gets = 0;
  std::string outcome;
};

class RemoteFiles : public testing::Test {
 protected:
  RemoteFiles() { store = std::make_shared<RecordingStore>(); }

  // With the footer's request forgotten.
  std::unique_ptr<InputFile> open_large() {
    auto file = io->open("x://b/f", store->size);
    store->gets.clear();
    return file;
  }

  static void read(InputFile& file, ByteRange range) {
    std::string out(range.length, ' ');
    file.read_at(range.offset, out);
  }

  static inline std::shared_ptr<RecordingStore> store;
  Runtime runtime{.memory_bytes = 64 * kMiB};
  std::shared_ptr<FileIO> io = make_remote_file_io(
      std::make_shared<const StorageAccess>(StorageAccess{.runtime = runtime}),
      [](const Properties&, const StorageAccess&) -> std::shared_ptr<ObjectStore> {
        return store;
      });
};

TEST_F(RemoteFiles, ASmallFileTakesOneRequestWithOrWithoutItsSize) {
  store->size = kMiB;
  io->read("x://b/f", kMiB);
  io->read("x://b/f");
  EXPECT_EQ(store->gets.size(), 2);
}

TEST_F(RemoteFiles, NeighboursShareARequestThatIsDroppedOnceTheyAreRead) {
  const auto file = open_large();
  const std::vector<ByteRange> ranges{{2000, 100}, {0, 100}, {1000, 100}, {50 * kMiB, 100}};
  prefetch_ranges(*file, ranges);
  for (const ByteRange range : ranges) read(*file, range);
  EXPECT_THAT(store->gets, UnorderedElementsAre(ByteRange{0, 2100}, ByteRange{50 * kMiB, 100}));
  read(*file, ranges[0]);
  EXPECT_EQ(store->gets.size(), 3);
}

TEST_F(RemoteFiles, ManyMoreRequestsThanCoresAreInFlightAtOnce) {
  store->size = 10;
  store->held_until_gets = 40;
  const auto name = [](size_t i) { return "x://b/" + std::to_string(i); };
  Lookahead lookahead(100, [&](size_t i) { io->prefetch(name(i), 10); });
  for (size_t i = 0; i < 100; ++i) {
    lookahead.reach(i);
    io->read(name(i), 10);
  }
  EXPECT_EQ(store->gets.size(), 100);
}

TEST_F(RemoteFiles, PrefetchingStaysWithinAQuarterOfTheMemory) {
  auto file = open_large();
  prefetch_ranges(*file, {{0, 90 * kMiB}}, 4 * kMiB);
  store->await_gets(4);
  read(*file, {0, 4 * kMiB});
  store->await_gets(5);
  file.reset();
  EXPECT_EQ(store->gets.size(), 5);
}

TEST_F(RemoteFiles, ACancellationEndsAWaitAndClosingEndsTheRequests) {
  const auto file = open_large();
  store->held_until_gets = 100;
  file->prefetch(0, 100);
  store->await_gets(1);
  runtime.cancellation->request();
  EXPECT_THAT([&] { read(*file, {0, 50}); }, Fails(ErrorKind::Cancelled));
}

TEST_F(RemoteFiles, BytesOfTwoVersionsAreNeverMixed) {
  const auto file = open_large();
  store->version = "2";
  EXPECT_THAT([&] { read(*file, {0, 1}); }, Fails(ErrorKind::Io, "replaced"));
}

TEST_F(RemoteFiles, PartsAreJoinedInOrder) {
  io->write("x://b/f", "aaaabbbbccccddddeeeeffffg");
  EXPECT_EQ(store->outcome, "aaaa|bbbb|cccc|dddd|eeee|ffff|g");
}

TEST_F(RemoteFiles, AFileThatLostAPartCannotBeFinished) {
  auto file = io->create("x://b/f");
  EXPECT_THAT([&] { file->write("fail" + std::string(40, 'a')); }, Fails(ErrorKind::Forbidden));
  EXPECT_THAT([&] { file->close(); }, Fails(ErrorKind::Io, "closed"));
  file.reset();
  EXPECT_EQ(store->outcome, "aborted");
}

TEST_F(RemoteFiles, AListingThatRepeatsItselfFails) {
  EXPECT_THAT([&] { io->list("x://b", [](const FileInfo&) {}); }, Fails(ErrorKind::Io, "circle"));
}

}  // namespace
}  // namespace bergy
