#include <cmath>
#include <limits>
#include <map>

#include "base/text.h"
#include "format/value_codec.h"
#include "support/errors.h"

namespace bergy {
namespace {

using test::Fails;
constexpr auto kInvalid = ErrorKind::InvalidArgument;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Type type(std::string_view text) { return parse_primitive_type(text); }

std::string tidy(std::string_view name, std::string_view text) {
  return format_value(type(name), parse_value(type(name), text));
}

std::string decode(std::string_view name, std::string_view hex) {
  const std::string bytes = from_hex(hex).value();
  return format_value(type(name), to_value(decode_value(type(name), bytes)));
}

std::string convert(std::string_view from, std::string_view text, std::string_view to) {
  return format_value(type(to), convert_value(parse_value(type(from), text), type(from), type(to)));
}

TEST(Value, SortsNullFirstThenNegativeZeroBeforeZeroAndNanLast) {
  const std::vector<Value> sorted = {Value(), -kInfinity, -1.0, -0.0, 0.0, kInfinity, std::nan("")};
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j)
      EXPECT_TRUE((sorted[i] <=> sorted[j]) == (i <=> j)) << i << ' ' << j;
  }
  EXPECT_TRUE(Value(std::string("\x7F")) < Value(std::string("\x80")));
}

TEST(Value, EveryNanIsTheSameKey) {
  EXPECT_TRUE(Value(std::nan("1")) == Value(-std::nan("2")));
  EXPECT_EQ(hash_of(std::nan("1")), hash_of(-std::nan("2")));
  std::map<std::vector<Value>, int> counts;
  for (const double number : {std::nan(""), 0.0, std::nan(""), -0.0})
    ++counts[{Value(number), Value()}];
  EXPECT_EQ(counts.size(), 3);
}

TEST(Type, NamesParseBackToTheSameType) {
  for (const char* name : {"unknown",
                           "boolean",
                           "int",
                           "long",
                           "float",
                           "double",
                           "decimal(38, 10)",
                           "date",
                           "time",
                           "timestamp",
                           "timestamptz",
                           "timestamp_ns",
                           "timestamptz_ns",
                           "string",
                           "uuid",
                           "fixed[16]",
                           "binary",
                           "variant",
                           "geometry",
                           "geometry(srid:4326)",
                           "geography",
                           "geography(OGC:CRS84, karney)",
                           "geography(srid:4269, spherical)"}) {
    EXPECT_EQ(to_string(type(name)), name);
  }
  EXPECT_TRUE(type("DECIMAL( 9,2 )") == decimal_type(9, 2));
  EXPECT_TRUE(type("geography(OGC:CRS84, spherical)") == type("geography"));
  EXPECT_EQ(to_string(struct_type({{1, "a", map_type(type("int"), list_type(type("string")))}})),
            "struct<a: map<int, list<string>>>");
}

TEST(Type, MalformedNamesAreRefused) {
  for (const char* name :
       {"", "(", "list", "decimal", "decimal(39, 0)", "decimal(2, 3)", "decimal(9)", "decimal(9, 2",
        "fixed[0]", "fixed[99999999999]", "int(3)", "geography(a, straight)"}) {
    EXPECT_THAT([&] { type(name); }, Fails(kInvalid)) << name;
  }
  EXPECT_THAT([] { type("strnig"); }, Fails(kInvalid, "Did you mean 'string'?"));
}

TEST(ValueCodec, StoresEachTypeAsTheSpecificationSays) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"boolean", "true", "01"},
      {"int", "-2", "feffffff"},
      {"long", "34", "2200000000000000"},
      {"float", "1.0", "0000803f"},
      {"double", "-0.0", "0000000000000080"},
      {"date", "2017-11-16", "4e440000"},
      {"time", "00:00:00.000258", "0201000000000000"},
      {"timestamp", "1969-12-31T23:59:59.999999", "ffffffffffffffff"},
      {"timestamptz", "1970-01-01T00:00:01+00:00", "40420f0000000000"},
      {"timestamp_ns", "1970-01-01T00:00:00.000000001", "0100000000000000"},
      {"string", "é", "c3a9"},
      {"string", "", ""},
      {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c3e09677c4bbda4793f349cb785e7"},
      {"fixed[4]", "000102ff", "000102ff"},
      {"decimal(9, 2)", "14.20", "058c"},
      {"decimal(9, 2)", "0.00", "00"},
      {"decimal(9, 2)", "1.28", "0080"},
      {"decimal(9, 2)", "-1.28", "80"},
      {"decimal(38, 2)", "-3.00", "fed4"},
      {"decimal(38, 0)", '-' + std::string(38, '9'), "b4c4b357a5793b85f675ddc000000001"}};
  for (const auto& [name, text, hex] : cases) {
    EXPECT_EQ(to_hex(encode_value(type(name), view_of(parse_value(type(name), text)))), hex)
        << name;
    EXPECT_EQ(decode(name, hex), text);
  }
}

TEST(ValueCodec, BoundsWrittenBeforeAPromotionArePromoted) {
  EXPECT_EQ(decode("long", "fbffffff"), "-5");
  EXPECT_EQ(decode("double", "0000c03f"), "1.5");
  EXPECT_EQ(decode("timestamp", "4e440000"), "2017-11-16T00:00:00");
  EXPECT_EQ(decode("timestamp_ns", "ffffffff"), "1969-12-31T00:00:00");
}

TEST(ValueCodec, ImpossibleBytesSayNothing) {
  EXPECT_EQ(decode("int", "010000"), "null");
  EXPECT_EQ(decode("boolean", ""), "null");
  EXPECT_EQ(decode("uuid", "00"), "null");
  EXPECT_EQ(decode("timestamptz", "4e440000"), "null");
  EXPECT_EQ(decode("timestamp_ns", "ffffff7f"), "null");
  EXPECT_EQ(decode("decimal(9, 2)", ""), "null");
  EXPECT_EQ(decode("decimal(9, 2)", std::string(34, '1')), "null");
}

TEST(ValueCodec, ReadsWhatPeopleWrite) {
  EXPECT_EQ(tidy("timestamp", "2024-03-01"), "2024-03-01T00:00:00");
  EXPECT_EQ(tidy("timestamptz", "2024-03-01 01:00+05:30"), "2024-02-29T19:30:00+00:00");
  EXPECT_EQ(tidy("timestamptz_ns", "2024-03-01T01:00:00.5Z"),
            "2024-03-01T01:00:00.500000000+00:00");
  EXPECT_EQ(tidy("timestamptz", "2024-03-01 01:00:00 -0800"), "2024-03-01T09:00:00+00:00");
  EXPECT_EQ(tidy("decimal(38, 0)", "2E+20"), "200000000000000000000");
  EXPECT_EQ(tidy("decimal(4, 2)", " -.500 "), "-0.50");
  EXPECT_EQ(tidy("float", "0.1"), "0.1");
  EXPECT_EQ(tidy("double", "-Infinity"), "-Infinity");
  EXPECT_EQ(tidy("double", "nan"), "NaN");
}

TEST(ValueCodec, RefusesToRoundOrWrap) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"int", "2147483648"},
      {"int", "1.5"},
      {"int", ""},
      {"int", "--1"},
      {"long", "9223372036854775808"},
      {"long", "1e999999999"},
      {"decimal(3, 1)", "100"},
      {"decimal(3, 1)", "0.01"},
      {"float", "1e39"},
      {"date", "2023-02-29"},
      {"date", "2024-13-01"},
      {"date", "2024-01-01 10:00"},
      {"time", "24:00:00"},
      {"timestamp", "2024-01-01 00:00:00.0000001"},
      {"timestamp_ns", "2263-01-01"},
      {"timestamp_ns", "2024-01-01 00:00:00.0000000001"},
      {"fixed[2]", "00"},
      {"uuid", "f79c"},
      {"boolean", "yes"}};
  for (const auto& [name, text] : cases) {
    EXPECT_THAT([&] { parse_value(type(name), text); }, Fails(kInvalid, text)) << name;
  }
}

TEST(ValueCodec, TheEndsOfEachRangePrintAndParseBack) {
  const auto round_trips = [](const char* name, int64_t number) {
    return parse_value(type(name), format_value(type(name), number)) == Value(number);
  };
  for (const char* name : {"long", "timestamp", "timestamptz", "timestamp_ns"}) {
    EXPECT_TRUE(round_trips(name, INT64_MIN) && round_trips(name, INT64_MAX)) << name;
  }
  EXPECT_TRUE(round_trips("date", INT32_MIN) && round_trips("date", INT32_MAX));
  EXPECT_EQ(format_value(type("date"), int64_t{INT32_MAX}), "+5881580-07-11");
  EXPECT_EQ(format_value(type("date"), int64_t{-719'529}), "-0001-12-31");
}

TEST(ValueCodec, ConvertsToTheSameNumberOrInstant) {
  EXPECT_EQ(convert("long", "7", "decimal(5, 2)"), "7.00");
  EXPECT_EQ(convert("double", "0.1", "decimal(5, 2)"), "0.10");
  EXPECT_EQ(convert("double", "4611686018427387904", "long"), "4611686018427387904");
  EXPECT_EQ(convert("double", "0.1", "float"), "0.1");
  EXPECT_EQ(convert("date", "1969-12-31", "timestamp_ns"), "1969-12-31T00:00:00");
  EXPECT_THAT([] { convert("double", "1e300", "float"); }, Fails(kInvalid, "does not fit"));
  EXPECT_THAT([] { convert("double", "NaN", "long"); }, Fails(kInvalid));
  EXPECT_THAT([] { convert("long", "1", "date"); }, Fails(kInvalid));
}

}  // namespace
}  // namespace bergy
