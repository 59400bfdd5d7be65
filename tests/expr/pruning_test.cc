#include <gmock/gmock.h>

#include "base/text.h"
#include "expr/bounds.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

// A table of one column, `x`.
struct Column {
  explicit Column(std::string_view name) : type(parse_primitive_type(name)) {}

  Filter where(const std::string& text) const {
    return bind_predicate(text, {.fields = {{1, "x", type}}});
  }

  std::string project(Filter (*projection)(const Filter&, const PartitionSpec&),
                      std::string_view name, const std::string& text) const {
    const Transform transform = parse_transform(name);
    return to_string(projection(where(text), {.fields = {{1, 1000, "p", transform}}}),
                     {.fields = {{1000, "p", transform.result_type(type)}}});
  }
  std::string inclusive(std::string_view name, const std::string& text) const {
    return project(project_inclusive, name, text);
  }
  std::string strict(std::string_view name, const std::string& text) const {
    return project(project_strict, name, text);
  }

  // Of two rows, neither null nor NaN.
  ColumnMetrics between(std::string_view lower, std::string_view upper) const {
    return {.field_id = 1,
            .value_count = 2,
            .null_count = 0,
            .nan_count = 0,
            .lower_bound = encode_value(type, view_of(parse_value(type, lower))),
            .upper_bound = encode_value(type, view_of(parse_value(type, upper)))};
  }

  std::string rows(const ColumnMetrics& metrics, const std::string& text) const {
    const DataFile file{.record_count = 2, .metrics = {metrics}};
    if (must_match(where(text), file)) return "all";
    return might_match(where(text), file) ? "some" : "none";
  }

  Type type;
};

TEST(Projection, ARangeOfTimeStopsAtThePartitionBoundary) {
  const Column x("timestamp");
  EXPECT_EQ(x.inclusive("day", "x < '2024-03-01'"), "p <= DATE '2024-02-29'");
  EXPECT_EQ(x.inclusive("month", "x > '1970-01-31 23:59:59.999999'"), "p >= 1");
  const PartitionSpec spec{.fields = {{1, 1000, "p", parse_transform("day")}}};
  const Filter whole_day = project_strict(x.where("x >= '1970-01-11' AND x < '1970-01-12'"), spec);
  for (const int64_t day : {9, 10, 11})
    EXPECT_EQ(matches(whole_day, spec, {Value(day)}), day == 10);
  EXPECT_FALSE(matches(whole_day, spec, {Value()}));
}

TEST(Projection, KeepsThePartitionsWhereJavaPutsTimesBefore1970) {
  const Column x("timestamp");
  EXPECT_EQ(x.inclusive("hour", "x = '1969-12-31 23:30'"), "p IN (-1, 0)");
  EXPECT_EQ(x.inclusive("hour", "x = '1969-12-31 23:00:00.999999'"), "p IN (-2, -1, 0)");
  EXPECT_EQ(x.inclusive("hour", "x >= '1969-12-31 23:00'"), "p >= -2");
  EXPECT_EQ(x.inclusive("year", "x < '1970-01-01'"), "p <= 0");
  EXPECT_EQ(Column("date").inclusive("day", "x = '1969-12-31'"), "p = DATE '1969-12-31'");
}

TEST(Projection, KeepsThePartitionWhereJavaWrapsTheLowestIntegers) {
  EXPECT_EQ(Column("int").inclusive("truncate[10]", "x < 0"), "p <= -10 OR p = 2147483646");
  EXPECT_EQ(Column("int").inclusive("truncate[16]", "x < 0"), "p <= -16");
  EXPECT_EQ(Column("long").inclusive("truncate[10]", "x = -2147483648"),
            "p IN (-2147483650, 2147483646)");
  EXPECT_EQ(Column("decimal(3, 1)").inclusive("truncate[10]", "x = -99.9"), "p = -100.0");
}

TEST(Projection, APrefixLongerThanTheWidthExcludesNoPartition) {
  const Column x("string");
  EXPECT_EQ(x.inclusive("truncate[2]", "x NOT LIKE 'abc%'"), "TRUE");
  EXPECT_EQ(x.inclusive("truncate[2]", "x NOT LIKE 'éb%'"), "p != 'éb'");
  EXPECT_EQ(x.inclusive("truncate[2]", "x LIKE 'abc%'"), "p = 'ab'");
  EXPECT_EQ(x.strict("truncate[2]", "x LIKE 'abc%'"), "FALSE");
  EXPECT_EQ(x.strict("truncate[2]", "x LIKE 'a%'"), "p LIKE 'a%'");
  EXPECT_EQ(x.inclusive("truncate[1]", "x > 'a\x80z'"), "TRUE");
}

TEST(Projection, BucketsServeOnlyEqualityAndVoidOrUnknownNothing) {
  const Column x("int");
  EXPECT_EQ(x.inclusive("bucket[16]", "x = 34 OR x IS NULL"), "p = 3 OR p IS NULL");
  EXPECT_EQ(x.inclusive("bucket[16]", "x < 34"), "TRUE");
  EXPECT_EQ(x.strict("bucket[16]", "x != 34"), "p != 3");
  for (const char* transform : {"void", "zorder"}) {
    EXPECT_EQ(x.inclusive(transform, "x IS NOT NULL"), "TRUE");
    EXPECT_EQ(x.strict(transform, "x IS NULL"), "FALSE");
  }
}

TEST(Bounds, DecideRangesListsAndPrefixes) {
  const Column x("int");
  const ColumnMetrics file = x.between("10", "20");
  for (const char* text : {"x < 10", "x > 20", "x IN (9, 21)", "x IS NULL"})
    EXPECT_EQ(x.rows(file, text), "none") << text;
  for (const char* text : {"x <= 10", "x = 20", "x IN (9, 15, 21)", "x != 10"})
    EXPECT_EQ(x.rows(file, text), "some") << text;
  for (const char* text : {"x >= 10", "x < 21", "x NOT IN (9, 21)"})
    EXPECT_EQ(x.rows(file, text), "all") << text;
  const Column s("string");
  EXPECT_EQ(s.rows(s.between("abc", "abx"), "x LIKE 'ab%'"), "all");
  EXPECT_EQ(s.rows(s.between("abc", "abx"), "x LIKE 'abcd%'"), "some");
  EXPECT_EQ(s.rows(s.between("abc", "abx"), "x LIKE 'aby%'"), "none");
  EXPECT_EQ(s.rows(s.between("a\xC3", "a\xFF"), "x = 'aé'"), "some");
}

TEST(Bounds, AMissingCountIsUnknownRatherThanZero) {
  const Column x("double");
  ColumnMetrics file = x.between("2", "2");
  EXPECT_EQ(x.rows(file, "x = 2"), "all");
  file.nan_count.reset();
  for (const char* text : {"x = 2", "x != 2", "isnan(x)", "x > 0"})
    EXPECT_EQ(x.rows(file, text), "some") << text;
  EXPECT_EQ(x.rows(file, "x > 5"), "none");
  file = x.between("2", "2");
  file.null_count.reset();
  for (const char* text : {"x >= 0", "x NOT IN (2, 3)", "x IS NULL"})
    EXPECT_EQ(x.rows(file, text), "some") << text;
  EXPECT_EQ(x.rows({.field_id = 7}, "x = 7"), "some");
  EXPECT_EQ(x.rows({.field_id = 1, .value_count = 2, .null_count = 2}, "x = 7"), "none");
}

TEST(Bounds, BothZerosAreTheSameNumber) {
  const Column x("double");
  EXPECT_EQ(x.rows(x.between("-0.0", "-0.0"), "x = 0"), "all");
  EXPECT_EQ(x.rows(x.between("0.0", "1"), "x <= DOUBLE '-0.0'"), "some");
  EXPECT_EQ(x.rows(x.between("-1", "-0.0"), "x < 0"), "some");
}

TEST(Bounds, ImpossibleOnesAreIgnored) {
  const Column x("double");
  EXPECT_EQ(x.rows(x.between("5", "1"), "x = 9"), "some");
  EXPECT_EQ(x.rows(x.between("5", "NaN"), "x < 3"), "some");
  ColumnMetrics file = x.between("5", "6");
  file.lower_bound = "odd";
  EXPECT_EQ(x.rows(file, "x < 3"), "some");
}

TEST(Bounds, UuidsAreSafeInSignedAndUnsignedOrder) {
  const Column x("uuid");
  const auto uuid = [](const char* high, const char* low) {
    return format_text("{}000000-0000-0000-{}00-000000000000", high, low);
  };
  const auto is = [&](const char* high, const char* low) {
    return "x = '" + uuid(high, low) + "'";
  };
  EXPECT_EQ(x.rows(x.between(uuid("f0", "00"), uuid("10", "00")), is("10", "00")), "some");
  EXPECT_EQ(x.rows(x.between(uuid("10", "90"), uuid("20", "10")), is("10", "10")), "some");
  EXPECT_EQ(x.rows(x.between(uuid("10", "90"), uuid("20", "10")), is("20", "90")), "some");
  EXPECT_EQ(x.rows(x.between(uuid("10", "90"), uuid("20", "10")), is("21", "00")), "none");
}

TEST(Bounds, ASummaryWithoutBoundsHoldsOnlyNullsIfItHoldsAny) {
  const Column x("int");
  const auto might = [&](const PartitionSummary& summary) {
    return might_match(x.where("x = 1"),
                       [&](const Filter::Test& test) { return bounds_from(test.type, summary); });
  };
  EXPECT_FALSE(might({.contains_null = true}));
  EXPECT_TRUE(might({.contains_null = false}));
}

TEST(Bounds, AVeryLongListStillPrunes) {
  const Column x("long");
  std::string text = "x IN (0";
  for (int i = 100'000; i > 0; --i) text += ',' + std::to_string(i * 10);
  const Filter filter = x.where(text + ')');
  for (int64_t low = 0; low < 1'000'000; low += 37) {
    const bool might =
        might_match(filter, [&](const Filter::Test&) { return Bounds{low, low + 3}; });
    ASSERT_EQ(might, low % 10 == 0 || low % 10 >= 7) << low;
    ASSERT_EQ(matches(std::get<Filter::Test>(filter.node), low), low % 10 == 0) << low;
  }
}

}  // namespace
}  // namespace bergy
