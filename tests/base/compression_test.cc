#include "base/compression.h"

#include "support/errors.h"

namespace bergy::test {
namespace {

constexpr Codec kCodecs[] = {Codec::Deflate, Codec::Gzip, Codec::Snappy, Codec::Zstd};

std::string sample() {
  std::string text;
  for (int i = 0; i < 200; ++i) text += format_text("row {},", i * i);
  return text;
}

TEST(Compression, EmptySmallAndVeryRedundantInputsComeBack) {
  std::string scratch;
  for (const Codec codec : kCodecs) {
    for (const std::string& plain : {std::string(), std::string(3'000'000, 'x'), sample()}) {
      EXPECT_TRUE(decompress(codec, compress(codec, plain), scratch) == plain);
    }
  }
}

TEST(Compression, ConcatenatedMembersAndFramesAreAllRead) {
  std::string scratch;
  for (const Codec codec : {Codec::Gzip, Codec::Zstd}) {
    EXPECT_EQ(decompress(codec, compress(codec, "ab") + compress(codec, "cd"), scratch), "abcd");
  }
}

TEST(Compression, AChecksumLeftAfterDeflateIsIgnored) {
  std::string scratch;
  EXPECT_EQ(decompress(Codec::Deflate, compress(Codec::Deflate, "ab") + "xyz", scratch), "ab");
}

TEST(Compression, EveryTruncationIsCorrupt) {
  std::string scratch;
  for (const Codec codec : kCodecs) {
    const std::string stored = compress(codec, sample());
    for (size_t size = 0; size < stored.size(); ++size) {
      ASSERT_THAT([&] { decompress(codec, stored.substr(0, size), scratch); },
                  Fails(ErrorKind::Corrupt));
    }
  }
}

TEST(Compression, AClaimedSizeIsNotAllocated) {
  std::string scratch;
  // Headers that claim a gigabyte, before one byte.
  const std::string snappy = *from_hex("80808080040078");
  const std::string zstd = *from_hex("28b52ffd80000000004009000078");
  EXPECT_THAT([&] { decompress(Codec::Snappy, snappy, scratch); }, Fails(ErrorKind::Corrupt));
  EXPECT_THAT([&] { decompress(Codec::Zstd, zstd, scratch); }, Fails(ErrorKind::Corrupt));
  EXPECT_LT(scratch.capacity(), 1U << 20);
}

TEST(Compression, ALevelThatGzipLacksIsRefused) {
  EXPECT_THAT([] { compress(Codec::Gzip, "a", 13); }, Fails(ErrorKind::InvalidArgument, "13"));
}

TEST(Compression, TheChecksumIsThatOfGzip) { EXPECT_EQ(crc32_of("123456789"), 0xCBF43926); }

}  // namespace
}  // namespace bergy::test
