#include "avro/decoder.h"

#include "avro/encoder.h"
#include "support/errors.h"

namespace bergy::test {
namespace {

using avro::Decoder;
using avro::Encoder;

int64_t any_width(std::mt19937_64& random) {
  const auto bits = static_cast<int64_t>(random());
  return bits >> (random() % 64);
}

TEST(AvroDecoder, LongsAreZigZagVarints) {
  Encoder encoder;
  for (const int64_t value : {0, -1, 1, -64, 64}) encoder.write_long(value);
  encoder.write_long(INT64_MIN);
  EXPECT_EQ(to_hex(encoder.bytes()), to_hex(*from_hex("0001027f8001ffffffffffffffffff01")));
}

TEST(AvroDecoder, SkippingVarintsEndsWhereReadingThemDoes) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<int64_t> values(random() % 40);
    Encoder encoder;
    for (int64_t& value : values)
      encoder.write_long(value = round % 2 ? any_width(random) : round % 64);
    Decoder reader(encoder.bytes());
    for (size_t count = 1; count <= values.size(); ++count) {
      ASSERT_EQ(reader.read_long(), values[count - 1]);
      Decoder skipper(encoder.bytes());
      skipper.skip_varints(count);
      ASSERT_EQ(skipper.remaining(), reader.remaining());
    }
    EXPECT_THAT([&] { Decoder(encoder.bytes()).skip_varints(values.size() + 1); },
                Fails(ErrorKind::Corrupt));
  }
}

TEST(AvroDecoder, KeyedBytesOfAnyWidthAreSkipped) {
  std::mt19937_64 random(2);
  Encoder encoder;
  std::vector<size_t> ends;
  for (int i = 0; i < 300; ++i) {
    encoder.write_long(i % 3 == 0 ? any_width(random) : i % 90);
    encoder.write_bytes(std::string(random() % 80, '\xff'));
    ends.push_back(encoder.size());
  }
  for (size_t count = 1; count <= ends.size(); ++count) {
    const std::string_view bytes = encoder.bytes().substr(0, ends[count - 1]);
    Decoder decoder(bytes);
    decoder.skip_keyed_bytes(count);
    ASSERT_EQ(decoder.remaining(), 0U);
    ASSERT_THAT([&] { Decoder(bytes.substr(0, bytes.size() - 1)).skip_keyed_bytes(count); },
                Fails(ErrorKind::Corrupt));
  }
}

TEST(AvroDecoder, RunsWithASizeAreReadLikeOthers) {
  const std::string bytes = *from_hex("03040204020600");
  Decoder decoder(bytes);
  std::vector<int64_t> items;
  decoder.for_each_item([&] { items.push_back(decoder.read_long()); });
  EXPECT_THAT(items, testing::ElementsAre(1, 2, 3));
}

TEST(AvroDecoder, MalformedValuesAreCorrupt) {
  const auto reading = [](const char* hex, auto read) {
    return [=] {
      const std::string bytes = *from_hex(hex);
      Decoder decoder(bytes);
      (decoder.*read)();
    };
  };
  EXPECT_THAT(reading("80", &Decoder::read_long), Fails(ErrorKind::Corrupt, "past the end"));
  EXPECT_THAT(reading("ffffffffffffffffffff01", &Decoder::read_long),
              Fails(ErrorKind::Corrupt, "ten bytes"));
  EXPECT_THAT(reading("8080808010", &Decoder::read_int), Fails(ErrorKind::Corrupt, "32 bits"));
  EXPECT_THAT(reading("02", &Decoder::read_bool), Fails(ErrorKind::Corrupt, "boolean"));
  EXPECT_THAT(reading("0178", &Decoder::read_bytes), Fails(ErrorKind::Corrupt));
  EXPECT_THAT(reading("0478", &Decoder::read_bytes), Fails(ErrorKind::Corrupt));
  EXPECT_THAT(reading("8080808010", &Decoder::read_item_count), Fails(ErrorKind::Corrupt, "items"));
}

}  // namespace
}  // namespace bergy::test
