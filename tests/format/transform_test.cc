#include "format/identifier.h"
#include "format/sort_order.h"
#include "format/value_codec.h"
#include "support/errors.h"

namespace bergy {
namespace {

using test::Fails;
using testing::ElementsAre;
constexpr auto kInvalid = ErrorKind::InvalidArgument;

Type type(std::string_view text) { return parse_primitive_type(text); }

std::string partition_of(std::string_view transform_name, std::string_view name,
                         std::string_view text) {
  const Transform transform = parse_transform(transform_name);
  return transform.describe(type(name),
                            transform.apply(type(name), view_of(parse_value(type(name), text))));
}

TEST(Transform, HashesMatchTheSpecification) {
  const std::vector<std::tuple<const char*, const char*, int32_t>> cases = {
      {"int", "34", 2017239379},
      {"long", "34", 2017239379},
      {"decimal(9, 2)", "14.20", -500754589},
      {"date", "2017-11-16", -653330422},
      {"time", "22:31:08", -662762989},
      {"timestamp", "2017-11-16T22:31:08", -2047944441},
      {"timestamp", "2017-11-16T22:31:08.000001", -1207196810},
      {"timestamptz", "2017-11-16T14:31:08-08:00", -2047944441},
      {"timestamptz", "2017-11-16T14:31:08.000001-08:00", -1207196810},
      {"timestamp_ns", "2017-11-16T22:31:08", -2047944441},
      {"timestamp_ns", "2017-11-16T22:31:08.000001001", -1207196810},
      {"timestamptz_ns", "2017-11-16T14:31:08.000001001-08:00", -1207196810},
      {"string", "iceberg", 1210000089},
      {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340},
      {"fixed[4]", "00010203", -188683207},
      {"binary", "00010203", -188683207},
      {"boolean", "true", 1392991556},
      {"float", "1.0", -142385009},
      {"double", "0.0", 1669671676},
      {"double", "-0.0", 1669671676}};
  for (const auto& [name, text, hash] : cases) {
    EXPECT_EQ(bucket_hash(type(name), view_of(parse_value(type(name), text))), hash)
        << name << ' ' << text;
  }
}

TEST(Transform, BucketHashesTheStoredFormOfAValue) {
  EXPECT_EQ(partition_of("bucket[16]", "decimal(9, 2)", "-1.28"), "13");
  EXPECT_EQ(partition_of("bucket[16]", "decimal(9, 2)", "1.28"), "5");
  EXPECT_EQ(partition_of("bucket[16]", "decimal(9, 2)", "0"), "7");
  EXPECT_EQ(partition_of("bucket[16]", "string", "a😀"), "4");
  EXPECT_EQ(partition_of("bucket[16]", "timestamp_ns", "1969-12-31 23:59:59.999999999"), "8");
}

TEST(Transform, TruncateRoundsDownAndCountsCodePoints) {
  EXPECT_EQ(partition_of("truncate[10]", "int", "-1"), "-10");
  EXPECT_EQ(partition_of("truncate[10]", "int", "-10"), "-10");
  EXPECT_EQ(partition_of("truncate[10]", "long", "-11"), "-20");
  EXPECT_EQ(partition_of("truncate[50]", "decimal(9, 2)", "10.65"), "10.50");
  EXPECT_EQ(partition_of("truncate[50]", "decimal(9, 2)", "-0.01"), "-0.50");
  EXPECT_EQ(partition_of("truncate[2]", "string", "é😀z"), "é😀");
  EXPECT_EQ(partition_of("truncate[3]", "binary", "c3a9c3a9"), "c3a9c3");
}

TEST(Transform, AResultBeyondItsTypeIsRefused) {
  EXPECT_THAT([] { partition_of("truncate[10]", "int", "-2147483648"); },
              Fails(kInvalid, "does not fit"));
  EXPECT_THAT([] { partition_of("truncate[10]", "long", "-9223372036854775808"); },
              Fails(kInvalid, "does not fit"));
  EXPECT_THAT([] { partition_of("truncate[10]", "decimal(3, 1)", "-99.9"); },
              Fails(kInvalid, "does not fit"));
  EXPECT_THAT([] { partition_of("hour", "timestamp", "+290000-01-01"); },
              Fails(kInvalid, "does not fit"));
}

TEST(Transform, PeriodsRoundDownBefore1970AndCountInUtc) {
  for (const char* period : {"year", "month", "day", "hour"}) {
    EXPECT_TRUE(parse_transform(period).apply(type("timestamp"), int64_t{-1}) == Value(int64_t{-1}))
        << period;
    EXPECT_TRUE(parse_transform(period).apply(type("timestamp"), {}).is_null());
  }
  EXPECT_EQ(partition_of("hour", "timestamp_ns", "1969-12-31"), "1969-12-31-00");
  EXPECT_EQ(partition_of("day", "timestamp", "1969-12-31 00:00:00.999999"), "1969-12-31");
  EXPECT_EQ(partition_of("month", "date", "1968-01-31"), "1968-01");
  EXPECT_EQ(partition_of("year", "date", "2018-05-13"), "2018");
  EXPECT_EQ(partition_of("day", "timestamptz", "2024-03-01 01:00+05:30"), "2024-02-29");
}

TEST(Transform, OneFromALaterSpecificationKeepsItsNameAndCannotWrite) {
  const Transform later = parse_transform("zorder[3]");
  EXPECT_EQ(to_string(later), "zorder[3]");
  EXPECT_THAT([&] { later.apply(type("int"), int64_t{1}); },
              Fails(ErrorKind::Unsupported, "zorder"));
  EXPECT_THAT([] { parse_transform("bucket[0]"); }, Fails(kInvalid));
}

TEST(Term, ReadsSparksSpellings) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"region", "region"},
      {" DAYS( ts )", "day(ts)"},
      {"date_hour(a.b)", "hour(a.b)"},
      {"bucket(16, id)", "bucket(16, id)"},
      {"truncate(name, 4)", "truncate(4, name)"},
      {"1st col", "\"1st col\""},
      {"`f(x)`", "\"f(x)\""},
      {"bucket(2, \"a,b\")", "bucket(2, \"a,b\")"}};
  for (const auto& [text, tidy] : cases) {
    EXPECT_EQ(to_string(parse_term(text)), tidy);
    EXPECT_EQ(to_string(parse_term(tidy)), tidy);
  }
  for (const char* text : {"", "week(ts)", "bucket(id)", "bucket(-1, id)", "day(ts", "day()"}) {
    EXPECT_THAT([&] { parse_term(text); }, Fails(kInvalid)) << text;
  }
}

TEST(SortOrder, NullsComeFirstWhenAscendingUnlessSaidOtherwise) {
  const Schema schema{.fields = {{1, "id", type("long")}, {2, "desc", type("string")}}};
  const std::vector terms = {parse_sort_term("desc"), parse_sort_term("bucket(4, id) DESC"),
                             parse_sort_term("id asc nulls last")};
  EXPECT_TRUE(bind_sort_order(terms, schema).fields ==
              (std::vector<SortField>{{2, {}, false, true},
                                      {1, parse_transform("bucket[4]"), true, false},
                                      {1, {}, false, false}}));
  EXPECT_THAT([&] { bind_sort_order(std::vector{parse_sort_term("day(id)")}, schema); },
              Fails(kInvalid, "type long"));
}

TEST(PartitionSpec, PathsEscapeNamesAndValues) {
  const Schema schema{.fields = {{1, "k#1", type("string")}, {2, "ts", type("timestamp")}}};
  const PartitionSpec spec{
      .fields = {{1, 1000, "k#1"}, {2, 1001, "ts_day", parse_transform("day")}}};
  EXPECT_EQ(partition_path(spec, schema, {std::string("a/b c%"), int64_t{19782}}),
            "k%231=a%2Fb%20c%25/ts_day=2024-02-29");
  EXPECT_EQ(partition_path(spec, schema, {std::string(), Value()}), "k%231=/ts_day=null");
}

TEST(Identifier, QuotesOnlyThePartsThatNeedIt) {
  EXPECT_THAT(parse_dotted_name(R"(my-db.`a.b`."say ""hi""")"),
              ElementsAre("my-db", "a.b", "say \"hi\""));
  EXPECT_EQ(to_dotted_name({"my-db", "a.b", " x"}), R"(my-db."a.b"." x")");
  EXPECT_EQ(to_string(Identifier("orders")), "default.orders");
  for (const char* text : {"", "a.", ".a", "a..b", "\"a", "\"a\"b"}) {
    EXPECT_THAT([&] { parse_dotted_name(text); }, Fails(kInvalid)) << text;
  }
}

}  // namespace
}  // namespace bergy
