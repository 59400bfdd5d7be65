#include "avro/container.h"

#include "avro/decoder.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

class AvroContainer : public testing::Test {
 protected:
  avro::ContainerWriter create(const std::string& name, Codec codec) {
    return {io_->create(folder_ / name),
            {.kind = avro::Kind::Bytes},
            {{"note", "x"}},
            {codec},
            *seeded_random(1)};
  }

  void write(const std::string& name, Codec codec, const std::vector<std::string>& records) {
    avro::ContainerWriter writer = create(name, codec);
    for (const std::string& record : records) {
      writer.encoder().write_bytes(record);
      writer.end_record();
    }
    const int64_t length = writer.close();
    EXPECT_EQ(length, io_->open(folder_ / name, {})->size());
  }

  static std::vector<std::string> read(avro::ContainerReader&& reader) {
    std::vector<std::string> records;
    while (const auto block = reader.next_block()) {
      avro::Decoder decoder(block->bytes);
      for (int64_t i = 0; i < block->count; ++i) records.emplace_back(decoder.read_bytes());
    }
    EXPECT_EQ(reader.metadata().at("note"), "x");
    return records;
  }

  TempFolder folder_;
  std::shared_ptr<FileIO> io_ = make_file_io();
};

TEST_F(AvroContainer, RecordsComeBackInEveryCodec) {
  std::vector<std::string> records;
  for (int i = 0; i < 30'000; ++i) records.push_back(std::to_string(i * 7919));
  for (const Codec codec : {Codec::None, Codec::Deflate, Codec::Snappy, Codec::Zstd}) {
    const std::string name = std::to_string(static_cast<int>(codec));
    write(name, codec, records);
    EXPECT_TRUE(read(avro::ContainerReader(io_->open(folder_ / name, {}))) == records);
    EXPECT_TRUE(read(avro::ContainerReader(read_file(folder_ / name))) == records);
  }
}

TEST_F(AvroContainer, AFileAndABlockMayBeLargerThanWhatIsReadAhead) {
  std::vector<std::string> records;
  for (int i = 0; i < 100; ++i) records.emplace_back(100'000 + i, static_cast<char>(i));
  records.emplace_back(10'000'000, 'x');
  records.emplace_back("last");
  write("f", Codec::None, records);
  EXPECT_TRUE(read(avro::ContainerReader(io_->open(folder_ / "f", {}))) == records);
}

TEST_F(AvroContainer, ASnappyBlockIsCheckedAgainstItsCrc) {
  write("f", Codec::Snappy, {"hello"});
  std::string bytes = read_file(folder_ / "f");
  bytes[bytes.find("hello")] = 'j';
  EXPECT_THAT([&] { read(avro::ContainerReader(bytes)); }, Fails(ErrorKind::Corrupt, "checksum"));
}

TEST_F(AvroContainer, ACodecThatIsLackingIsRefusedByName) {
  write("f", Codec::None, {});
  std::string bytes = read_file(folder_ / "f");
  bytes.replace(bytes.find("\x08null"), 5, "\x04xz");
  EXPECT_THAT([&] { read(avro::ContainerReader(bytes)); }, Fails(ErrorKind::Unsupported, "xz"));
}

TEST_F(AvroContainer, AFileThatIsNotClosedIsRemoved) {
  create("f", Codec::None);
  EXPECT_FALSE(io_->exists(folder_ / "f"));
}

TEST_F(AvroContainer, AnUnknownCodecPropertyIsRefusedByName) {
  EXPECT_THAT(
      [] { avro::compression_from({{"write.avro.compression-codec", "lzo"}}, "write.avro"); },
      Fails(ErrorKind::InvalidArgument, "write.avro.compression-codec"));
}

}  // namespace
}  // namespace bergy::test
