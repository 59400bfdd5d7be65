#include "manifest/deletion_vector.h"

#include "base/compression.h"
#include "manifest/byte_order.h"
#include "manifest/puffin.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

PositionSet positions(std::initializer_list<uint64_t> values) {
  return {values.size(), values.begin()};
}

PositionSet every_kind_of_container() {
  constexpr uint64_t kHigh = uint64_t{1} << 32;
  constexpr uint64_t kContainer = 1 << 16;
  PositionSet set = positions({5, 7, kHigh + 10, kHigh + 20});
  set.addRange(kContainer + 1, kContainer + 1000);
  set.addRange(kHigh + kContainer + 10, kHigh + kContainer + 500);
  for (const uint64_t base : {uint64_t{0}, kHigh})
    set.addRange(base + (2 * kContainer) + 1, base + (3 * kContainer) - 1);
  return set;
}

TEST(DeletionVector, JavasBitmapsAreReadAndWrittenAgainToTheByte) {
  if (!corpus_folder()) GTEST_SKIP() << kNoCorpus;
  const std::map<std::string, PositionSet> files = {
      {"empty", {}},
      {"small-alternating-values", positions({1, 3, 5, 7, 9})},
      {"small-and-large-values", positions({100, 101, INT32_MAX + 100ULL, INT32_MAX + 101ULL})},
      {"all-container-types", every_kind_of_container()}};
  for (const auto& [name, expected] : files) {
    const std::string blob =
        read_file(*corpus_folder() + "/files/bitmaps/" + name + "-position-index.bin");
    EXPECT_TRUE(decode_deletion_vector(blob) == expected) << name;
    EXPECT_EQ(to_hex(encode_deletion_vector(expected)), to_hex(blob)) << name;
  }
}

TEST(DeletionVector, EveryTruncationAndEveryChangedByteIsCorrupt) {
  const std::string blob = encode_deletion_vector(every_kind_of_container());
  for (size_t i = 0; i < blob.size(); ++i) {
    std::string changed = blob;
    changed[i] ^= 0x10;
    ASSERT_THAT([&] { decode_deletion_vector(changed); }, Fails(ErrorKind::Corrupt));
    ASSERT_THAT([&] { decode_deletion_vector(blob.substr(0, i)); }, Fails(ErrorKind::Corrupt));
  }
}

TEST(DeletionVector, AMalformedBitmapWithARightChecksumIsCorrupt) {
  const std::string blob = encode_deletion_vector(positions({1, 2000}));
  const auto decoding = [&](size_t position) {
    std::string changed = blob.substr(0, blob.size() - 4);
    changed[position] = '\xff';
    append_integer(changed, crc32_of(changed.substr(4)), std::endian::big);
    return [changed] { decode_deletion_vector(changed); };
  };
  EXPECT_THAT(decoding(15), Fails(ErrorKind::Corrupt));  // The number of bitmaps.
  EXPECT_THAT(decoding(19), Fails(ErrorKind::Corrupt, "negative"));
  EXPECT_THAT(decoding(20), Fails(ErrorKind::Corrupt));               // The bitmap's cookie.
  EXPECT_THAT(decoding(blob.size() - 7), Fails(ErrorKind::Corrupt));  // The order of positions.
}

TEST(DeletionVector, VectorsInOneFileAreToldApartByRangeAndNeedNoFooter) {
  const TempFolder folder;
  const auto io = make_file_io();
  const std::string path = folder / "v.puffin";
  const std::vector<FileDeletes> deletes = {{.data_file = "a", .positions = positions({0})},
                                            {.data_file = "b", .positions = positions({1, 2})}};
  std::vector<DataFile> vectors = write_deletion_vectors(*io, path, deletes);
  const PuffinFooter footer = read_puffin_footer(*io, path);
  EXPECT_EQ(vectors[1].size_bytes, footer.file_size_bytes);
  EXPECT_EQ(vectors[1].content_offset, footer.blobs[1].offset);
  EXPECT_EQ(footer.blobs[1].properties,
            (Properties{{"cardinality", "2"}, {"referenced-data-file", "b"}}));

  std::filesystem::resize_file(path, footer.file_size_bytes - footer.size_bytes);
  EXPECT_TRUE(read_deletion_vector(*io, vectors[0]) == deletes[0].positions);
  EXPECT_TRUE(read_deletion_vector(*io, vectors[1]) == deletes[1].positions);
  vectors[1].record_count = 3;
  EXPECT_THAT([&] { read_deletion_vector(*io, vectors[1]); }, Fails(ErrorKind::Corrupt, path));
}

}  // namespace
}  // namespace bergy::test
