#include "avro/values.h"

#include "avro/iceberg_types.h"
#include "support/errors.h"

namespace bergy::test {
namespace {

using enum TypeKind;
using Values = std::vector<Value>;

avro::Node node_of(const Type& type, bool required = false) {
  const Field field{.id = 1, .name = "a", .type = type, .required = required};
  return avro::parse_schema(to_json(avro::to_avro({&field, 1}, "r"))).members[0].type;
}

Value write_then_read(const Type& written, const Value& value, const Type& read) {
  const avro::Node node = node_of(written);
  avro::Encoder encoder;
  write_value(encoder, node, value);
  avro::Decoder reader(encoder.bytes());
  avro::Decoder skipper = reader;
  Value result = read_value(reader, node, read);
  skipper.skip(node);
  EXPECT_EQ(reader.remaining() + skipper.remaining(), 0U);
  return result;
}

TEST(AvroValues, EveryTypeComesBack) {
  const Type point = struct_type({{.id = 5, .name = "x", .type = {Int}}});
  const std::vector<std::pair<Type, Value>> cases = {
      {{Unknown}, {}},
      {{Boolean}, true},
      {{Int}, int64_t{INT32_MIN}},
      {{Long}, INT64_MAX},
      {{Float}, -0.0},
      {{Double}, std::nan("")},
      {decimal_type(2, 1), Int128{-99}},
      {decimal_type(38, 0), -(Int128{1} << 126)},
      {{Date}, int64_t{-1}},
      {{Time}, int64_t{5}},
      {{Timestamp}, int64_t{6}},
      {{TimestampTz}, int64_t{7}},
      {{TimestampNs}, int64_t{8}},
      {{TimestampTzNs}, int64_t{9}},
      {{String}, std::string()},
      {{Uuid}, std::string(16, '\xfe')},
      {fixed_type(2), std::string("ab")},
      {{Binary}, std::string(1, '\0')},
      {{Variant}, Values{std::string("m"), std::string("v")}},
      {list_type({Int}, false, 2), Values{}},
      {list_type(point, false, 2), Values{Value(), Value(Values{Value(int64_t{1})})}},
      {map_type({String}, {Int}, false, 2, 3), Values{std::string("k"), Value()}},
      {map_type(point, {Double}, true, 2, 3), Values{Value(Values{Value(int64_t{1})}), 2.5}}};
  for (const auto& [type, value] : cases) {
    SCOPED_TRACE(to_string(type));
    EXPECT_TRUE(to_iceberg(node_of(type)) == type);
    EXPECT_TRUE(write_then_read(type, value, type) == value);
    EXPECT_TRUE(write_then_read(type, {}, type).is_null());
  }
}

TEST(AvroValues, OldValuesArePromoted) {
  EXPECT_TRUE(write_then_read({Int}, int64_t{-5}, {Long}) == Value(int64_t{-5}));
  EXPECT_TRUE(write_then_read({Float}, 1.5, {Double}) == Value(1.5));
  EXPECT_TRUE(write_then_read({Date}, int64_t{1}, {Timestamp}) == Value(int64_t{86'400'000'000}));
  EXPECT_TRUE(write_then_read(decimal_type(3, 1), Int128{-7}, decimal_type(30, 1)) ==
              Value(Int128{-7}));
  EXPECT_THAT([] { write_then_read({Date}, int64_t{200'000}, {TimestampNs}); },
              Fails(ErrorKind::Corrupt, "range"));
  EXPECT_THAT([] { write_then_read({String}, std::string("1"), {Long}); },
              Fails(ErrorKind::Corrupt, "long"));
}

TEST(AvroValues, StructFieldsAreFoundByIdAndMissingOnesTakeTheirDefault) {
  const Type written =
      struct_type({{.id = 2, .name = "a", .type = {Int}}, {.id = 3, .name = "b", .type = {Int}}});
  const Type read =
      struct_type({{.id = 4, .name = "b", .type = {Int}, .initial_default = int64_t{9}},
                   {.id = 3, .name = "a", .type = {Int}}});
  EXPECT_TRUE(write_then_read(written, Values{int64_t{1}, int64_t{2}}, read) ==
              Value(Values{int64_t{9}, int64_t{2}}));
}

TEST(AvroValues, AValueThatDoesNotFitIsRefused) {
  const std::vector<std::pair<Type, Value>> cases = {{{Int}, int64_t{1} << 31},
                                                     {{Long}, 1.0},
                                                     {{Long}, {}},
                                                     {fixed_type(2), std::string("abc")},
                                                     {decimal_type(2, 0), Int128{128}},
                                                     {{Long}, Values{}},
                                                     {list_type({Int}, true, 2), Values(1)}};
  for (const auto& [type, value] : cases) {
    avro::Encoder encoder;
    EXPECT_THAT([&] { write_value(encoder, node_of(type, true), value); },
                Fails(ErrorKind::InvalidArgument))
        << to_string(type);
  }
}

}  // namespace
}  // namespace bergy::test
