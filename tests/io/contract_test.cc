// What every store must do. It runs on a local folder, or, from `./dev interop storage`, on the
// folder `BERGY_TEST_STORE` with the `key=value` lines of `BERGY_TEST_PROPERTIES`.

#include <atomic>
#include <thread>

#include "base/uuid.h"
#include "io/file_io.h"
#include "io/prefetch.h"
#include "io/storage_access.h"
#include "net/host_settings.h"
#include "net/sigv4.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy {
namespace {

using test::Fails;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

constexpr size_t kSeveralParts = (17 << 20) + 5;

// No two stretches are alike, so a misplaced part shows.
std::string numbered_bytes(size_t size) {
  std::string bytes(size, '.');
  for (size_t at = 0; at + 10 < size; at += 997) std::to_string(at).copy(&bytes[at], 10);
  return bytes;
}

Properties test_properties() {
  Properties properties;
  for (const std::string& line : split(environment_variable("BERGY_TEST_PROPERTIES"), '\n')) {
    const size_t equals = line.find('=');
    if (equals != std::string::npos) properties[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return properties;
}

class Contract : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return root + "/" + name; }

  std::vector<std::string> listing(const std::string& folder) const {
    std::vector<std::string> locations;
    io->list(folder, [&](const FileInfo& file) { locations.push_back(file.location); });
    return locations;
  }

  test::TempFolder local;
  std::string store = environment_variable("BERGY_TEST_STORE");
  std::string root = store.empty() ? local / "t" : store + "/" + random_uuid(*system_random());
  std::shared_ptr<FileIO> io = make_file_io(test_properties());
};

TEST_F(Contract, FilesOfEverySizeReadBack) {
  for (const size_t size :
       {size_t{0}, size_t{1}, size_t{8} << 20, size_t{16} << 20, kSeveralParts}) {
    const std::string bytes = numbered_bytes(size);
    const std::string location = at(std::to_string(size));
    io->write(location, bytes);
    EXPECT_TRUE(io->read(location) == bytes) << size;
    EXPECT_TRUE(io->read(location, size) == bytes) << size;
  }
}

TEST_F(Contract, AWrongExpectedSizeChangesNothing) {
  const std::string bytes = numbered_bytes(3 << 20);
  io->write(at("f"), bytes);
  for (const int64_t expected :
       {int64_t{-1}, int64_t{5}, int64_t{5} << 19, int64_t{9} << 20, INT64_MAX}) {
    EXPECT_TRUE(io->read(at("f"), expected) == bytes) << expected;
  }
}

TEST_F(Contract, RangesReadTheSameWithAndWithoutPrefetching) {
  const std::string bytes = numbered_bytes(4 << 20);
  io->write(at("f"), bytes);
  io->prefetch(at("f"), std::ssize(bytes));
  const auto file = io->open(at("f"), bytes.size());
  prefetch_ranges(*file, {{10, 1000}, {5000, 2 << 20}, {-1, 5}, {3 << 20, 1 << 20}, {1, INT64_MAX}},
                  1 << 20);
  for (const ByteRange range :
       {ByteRange{0, 20}, {900, 1 << 20}, {900, 10}, {1 << 20, 3 << 20}, {4 << 20, 0}}) {
    std::string out(range.length, ' ');
    file->read_at(range.offset, out);
    EXPECT_TRUE(out == bytes.substr(range.offset, range.length)) << range.offset;
  }
  std::string out(2, ' ');
  for (const int64_t offset : {std::ssize(bytes) - 1, int64_t{-1}, INT64_MAX}) {
    EXPECT_THAT([&] { file->read_at(offset, out); }, Fails(ErrorKind::Corrupt, at("f")));
  }
}

TEST_F(Contract, CreatingNeverReplacesEvenWithTheSameBytesOrInParts) {
  io->write(at("f"), "first");
  for (const std::string& bytes : {std::string("first"), numbered_bytes(kSeveralParts)}) {
    EXPECT_THAT([&] { io->write(at("f"), bytes); }, Fails(ErrorKind::AlreadyExists, at("f")));
  }
  EXPECT_TRUE(io->read(at("f")) == "first");
  EXPECT_THAT(listing(root), ElementsAre(at("f")));
}

TEST_F(Contract, ARivalWhoFinishesDuringAnUploadIsNotReplaced) {
  const auto slow = io->create(at("f"));
  slow->write(numbered_bytes(kSeveralParts));
  try {
    io->write(at("f"), "rival");
  } catch (const Error& error) {
    // A local file has its name from the start.
    ASSERT_EQ(error.kind(), ErrorKind::AlreadyExists);
    return slow->close();
  }
  EXPECT_THAT([&] { slow->close(); }, Fails(ErrorKind::AlreadyExists));
  EXPECT_TRUE(io->read(at("f")) == "rival");
}

TEST_F(Contract, OneOfManyRacingWritersWins) {
  std::atomic<int> winner = -1;
  std::atomic<int> losers = 0;
  parallel_for({.executor = make_thread_pool(8)}, 8, [&](size_t writer) {
    try {
      io->write(at("f"), std::to_string(writer));
      winner = static_cast<int>(writer);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::AlreadyExists) throw;
      ++losers;
    }
  });
  EXPECT_EQ(losers, 7);
  EXPECT_EQ(io->read(at("f")), std::to_string(winner));
}

TEST_F(Contract, AFileThatIsNotClosedLeavesNothing) {
  io->create(at("small"))->write("half");
  io->create(at("large"))->write(numbered_bytes(kSeveralParts));
  EXPECT_THAT(listing(root), IsEmpty());
}

TEST_F(Contract, WhatIsMissingIsNamed) {
  io->write(at("folder/f"), "x");
  io->prefetch(at("none"), 1);
  EXPECT_THAT([&] { io->read(at("none")); }, Fails(ErrorKind::NotFound, at("none")));
  EXPECT_TRUE(io->exists(at("folder/f")));
  EXPECT_FALSE(io->exists(at("folder")));
  EXPECT_FALSE(io->exists(at("none")));
  EXPECT_THAT(listing(at("none")), IsEmpty());
}

TEST_F(Contract, NamesAreNeverDecoded) {
  std::vector<std::string> locations;
  for (const char* name :
       {"k%231=a%2Fb+c%25/f", "a b", "a+b", "a%20b", "q?x=1#y", "<&'\">", "é€"}) {
    io->write(locations.emplace_back(at(name)), name);
  }
  EXPECT_THAT(listing(root), UnorderedElementsAreArray(locations));
  for (const std::string& location : locations) EXPECT_EQ(at(io->read(location)), location);
  io->remove(locations);
  EXPECT_THAT(listing(root), IsEmpty());
}

TEST_F(Contract, AListingGivesSizesAndTimesAndStaysInsideItsFolder) {
  for (const char* name : {"t/deep/er/f", "t2/f", "t-"}) io->write(at(name), "four");
  for (const char* folder : {"t", "t/"}) {
    std::vector<FileInfo> files;
    io->list(at(folder), [&](const FileInfo& file) { files.push_back(file); });
    ASSERT_EQ(files.size(), 1);
    EXPECT_EQ(files[0].location, at("t/deep/er/f"));
    EXPECT_EQ(files[0].size_bytes, 4);
    EXPECT_LT(std::abs(files[0].modified_ms - system_clock()->now_ms()), 600'000);
  }
}

TEST_F(Contract, RemovalIgnoresWhatIsMissingAndOutdatesAPrefetch) {
  for (const char* name : {"a", "b", "kept"}) io->write(at(name), "old");
  io->prefetch(at("a"), 3);
  io->remove(std::vector{at("a"), at("none"), at("b")});
  io->remove(std::vector{at("none")});
  EXPECT_THAT(listing(root), ElementsAre(at("kept")));
  io->write(at("a"), "new");
  EXPECT_EQ(io->read(at("a")), "new");
}

class S3Contract : public Contract {
 protected:
  void SetUp() override {
    if (!store.starts_with("s3")) GTEST_SKIP() << "needs MinIO: run ./dev interop storage";
    for (auto [key, part] : {std::pair{"s3.access-key-id", &keys.access_key_id},
                             {"s3.secret-access-key", &keys.secret_access_key}}) {
      *part = keyless.extract(key).mapped();
    }
  }

  Properties keyless = test_properties();
  AwsCredentials keys;
};

TEST_F(S3Contract, LongListingsAndRemovalsTakeSeveralRequests) {
  std::vector<std::string> locations(1003);
  parallel_for({.executor = make_thread_pool(8)}, locations.size(),
               [&](size_t i) { io->write(locations[i] = at(std::to_string(i)), ""); });
  EXPECT_EQ(listing(root).size(), locations.size());
  io->remove(locations);
  EXPECT_THAT(listing(root), IsEmpty());
}

TEST_F(S3Contract, ASessionPolicyNarrowsWhatAnAssumedRoleMayDo) {
  const AwsCredentials session = assume_role(
      HttpClient(), keys,
      {.role_arn = "arn:aws:iam::000000000000:role/any",
       .session_policy =
           R"({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", )"
           R"("Resource": "arn:aws:s3:::)" +
           at("own/*").substr(root.find("//") + 2) + "\"}]}",
       .endpoint = keyless.at("s3.endpoint")});
  EXPECT_GT(session.expires_at_ms, system_clock()->now_ms());
  keyless.insert({{"s3.access-key-id", session.access_key_id},
                  {"s3.secret-access-key", session.secret_access_key},
                  {"s3.session-token", session.session_token}});
  const auto narrow = make_file_io(keyless);
  narrow->write(at("own/f"), "x");
  io->write(at("other/f"), "x");
  EXPECT_THAT([&] { narrow->read(at("other/f")); }, Fails(ErrorKind::Forbidden, at("other/f")));
  EXPECT_THAT([&] { narrow->remove(std::vector{at("other/f"), at("own/f")}); },
              Fails(ErrorKind::Forbidden, at("other/f")));
  EXPECT_THAT(listing(root), ElementsAre(at("other/f")));
}

TEST_F(S3Contract, CredentialsThatAreRefusedMidwayAreRenewed) {
  const auto vend = [&](const std::string& secret) {
    return std::make_shared<const Properties>(
        Properties{{"s3.access-key-id", keys.access_key_id}, {"s3.secret-access-key", secret}});
  };
  const std::string bytes = numbered_bytes(3 << 20);
  io->write(at("f"), bytes);
  SharedProperties current = vend(keys.secret_access_key);
  int renewals = 0;
  const auto vended = make_file_io_with(
      {.properties = keyless,
       .properties_for = [&](const std::string&, const SharedProperties& refused) {
         if (refused == current) {
           current = vend(keys.secret_access_key);
           ++renewals;
         }
         return current;
       }});
  const auto file = vended->open(at("f"), bytes.size());
  current = vend("withdrawn");
  std::string out(100, ' ');
  file->read_at(0, out);
  EXPECT_EQ(out, bytes.substr(0, 100));
  EXPECT_EQ(renewals, 1);
}

TEST_F(S3Contract, ARemoteSignerTakesThePlaceOfCredentials) {
  keyless["s3.remote-signing-enabled"] = "true";
  const auto signing = make_file_io_with(
      {.properties = keyless,
       .sign_s3_request = [&](HttpRequest& request, const std::string& region, const std::string&) {
         HttpRequest shown{request.method, request.url, request.headers};
         sign_v4(shown, keys, {region, "s3"}, system_clock()->now_ms());
         request.headers = shown.headers;
       }});
  const std::string bytes = numbered_bytes(kSeveralParts);
  signing->write(at("f"), bytes);
  EXPECT_TRUE(signing->read(at("f")) == bytes);
  signing->remove(std::vector{at("f"), at("none")});
  EXPECT_FALSE(signing->exists(at("f")));
}

}  // namespace
}  // namespace bergy
