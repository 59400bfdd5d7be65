#include "manifest/puffin.h"

#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

class Puffin : public testing::Test {
 protected:
  PuffinFooter write_sample() {
    PuffinWriter writer(*io_, path_, {{"created-by", "a test"}});
    writer.add({.type = "plain", .fields = {1, 2}, .properties = {{"ndv", "3"}}}, "abc");
    writer.add({.type = "packed", .snapshot_id = INT64_MAX, .codec = "zstd"},
               std::string(999, 'x'));
    return writer.finish();
  }

  TempFolder folder_;
  std::string path_ = folder_ / "f.puffin";
  std::shared_ptr<FileIO> io_ = make_file_io();
};

TEST_F(Puffin, JavasFilesAreReadAndWrittenAgainToTheByte) {
  if (!corpus_folder()) GTEST_SKIP() << kNoCorpus;
  for (const std::string name :
       {"empty-puffin-uncompressed.bin", "sample-metric-data-uncompressed.bin",
        "sample-metric-data-compressed-zstd.bin"}) {
    const std::string source = *corpus_folder() + "/files/puffin/" + name;
    const PuffinFooter footer = read_puffin_footer(*io_, source);
    PuffinWriter writer(*io_, folder_ / name, footer.properties);
    for (const PuffinBlob& blob : footer.blobs)
      writer.add(blob, read_puffin_blob(*io_, source, blob));
    EXPECT_EQ(writer.finish(), footer);
    EXPECT_EQ(read_file(folder_ / name), read_file(source));
    if (!footer.blobs.empty()) {
      EXPECT_EQ(read_puffin_blob(*io_, source, footer.blobs[0]), "abcdefghi");
    }
  }
}

TEST_F(Puffin, BlobsAndTheirDescriptionsComeBack) {
  const PuffinFooter footer = write_sample();
  EXPECT_EQ(read_puffin_footer(*io_, path_), footer);
  EXPECT_LT(footer.blobs[1].length, 100);
  EXPECT_EQ(read_puffin_blob(*io_, path_, footer.blobs[1]), std::string(999, 'x'));
}

TEST_F(Puffin, EveryTruncationIsCorrupt) {
  for (int64_t size = write_sample().file_size_bytes - 1; size >= 0; --size) {
    std::filesystem::resize_file(path_, size);
    ASSERT_THAT([&] { read_puffin_footer(*io_, path_); }, Fails(ErrorKind::Corrupt, path_));
  }
}

TEST_F(Puffin, ABlobBeyondTheFileAndLz4AreRefused) {
  write_sample();
  EXPECT_THAT([&] { read_puffin_blob(*io_, path_, {.offset = 4, .length = INT64_MAX}); },
              Fails(ErrorKind::Corrupt, path_));
  EXPECT_THAT([&] { read_puffin_blob(*io_, path_, {.codec = "lz4"}); },
              Fails(ErrorKind::Unsupported, "lz4"));
  std::string bytes = read_file(path_);
  bytes[bytes.size() - 8] = 1;
  write_file(path_, bytes);
  EXPECT_THAT([&] { read_puffin_footer(*io_, path_); }, Fails(ErrorKind::Unsupported, "LZ4"));
}

}  // namespace
}  // namespace bergy::test
