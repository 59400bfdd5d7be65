#include "base/text.h"
#include "data/arrow_types.h"
#include "format/value_codec.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

using Values = std::vector<Value>;

class WriteMetricsTest : public WritingTest {
 protected:
  ColumnMetrics measure(std::string_view type, const Values& values, Properties properties = {}) {
    create({.schema = {.fields = {optional_field("x", type)}}, .properties = properties});
    std::vector<Values> rows;
    for (const Value& value : values) rows.push_back({value});
    return metrics(write_one(rows), "x");
  }
};

TEST_F(WriteMetricsTest, EncodesBoundsOverTheWholeFile) {
  const ColumnMetrics ints = measure("int", {1L, {}, 300L, 7L});
  EXPECT_EQ(to_hex(*ints.lower_bound), "01000000");
  EXPECT_EQ(to_lower(to_hex(*ints.upper_bound)), "2c010000");
  EXPECT_EQ(ints.value_count, 4);
  EXPECT_EQ(ints.null_count, 1);
  EXPECT_EQ(ints.nan_count, std::nullopt);
  EXPECT_GT(ints.size_bytes, 0);

  const ColumnMetrics decimals = measure("decimal(38, 2)", {Int128{256}, Int128{-300}});
  EXPECT_EQ(decimals.lower_bound, from_hex("fed4"));
  EXPECT_EQ(decimals.upper_bound, from_hex("0100"));
}

TEST_F(WriteMetricsTest, CountsNanAndKeepsItOutOfBounds) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const ColumnMetrics mixed = measure("float", {nan, 0.0, -0.0, -nan, {}});
  EXPECT_EQ(mixed.nan_count, 2);
  EXPECT_EQ(mixed.lower_bound, from_hex("00000080"));
  EXPECT_EQ(mixed.upper_bound, from_hex("00000000"));
  const ColumnMetrics only = measure("double", {nan});
  EXPECT_FALSE(only.lower_bound || only.upper_bound);
}

TEST_F(WriteMetricsTest, RecordsZerosAndEmptyBoundsRatherThanLeavingThemOut) {
  const ColumnMetrics empty = measure("string", {""});
  EXPECT_EQ(empty.null_count, 0);
  EXPECT_EQ(empty.lower_bound, "");
  EXPECT_EQ(empty.upper_bound, "");
}

TEST_F(WriteMetricsTest, OrdersUuidsAsUnsignedBytes) {
  const std::string low(16, '\x10');
  const std::string high(16, '\xF0');
  const ColumnMetrics uuids =
      measure("uuid", {high, low}, {{"write.metadata.metrics.default", "truncate(2)"}});
  EXPECT_EQ(uuids.lower_bound, low);
  EXPECT_EQ(uuids.upper_bound, high);
}

TEST_F(WriteMetricsTest, CutsTextBetweenCharactersAndRaisesTheUpperBound) {
  const std::string start(15, 'a');
  const ColumnMetrics accented = measure("string", {start + "éz"});
  EXPECT_EQ(accented.lower_bound, start + "é");
  EXPECT_EQ(accented.upper_bound, start + "ê");
  EXPECT_EQ(measure("string", {start + "\uD7FFz"}).upper_bound, start + "\uE000");
  EXPECT_EQ(measure("string", {start + "\x7Fz"}).upper_bound, start + "\u0080");
  EXPECT_EQ(measure("string", {start + "\uFFFFz"}).upper_bound, start + "\U00010000");
  EXPECT_EQ(measure("string", {start + "\U0010FFFFz"}).upper_bound, std::string(14, 'a') + "b");
  std::string highest;
  for (int i = 0; i < 17; ++i) highest += "\U0010FFFF";
  EXPECT_EQ(measure("string", {highest}).upper_bound, std::nullopt);
}

TEST_F(WriteMetricsTest, OrdersBytesOfAnyLengthAsUnsigned) {
  const auto random = seeded_random(1);
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> all(6, std::string(round % 10, '\0'));
    for (std::string& bytes : all) {
      for (uint64_t n = random->next() % 4; n > 0; --n) bytes += "\0a\xFF"[random->next() % 3];
    }
    const ColumnMetrics found = measure("binary", Values(all.begin(), all.end()));
    EXPECT_EQ(found.lower_bound, std::ranges::min(all));
    EXPECT_EQ(found.upper_bound, std::ranges::max(all));
  }
}

TEST_F(WriteMetricsTest, CutsBinaryAtAnyByte) {
  const Properties two = {{"write.metadata.metrics.column.x", "truncate(2)"}};
  EXPECT_EQ(measure("binary", {"a\xFFz"}, two).upper_bound, "b");
  EXPECT_EQ(measure("binary", {"\xFF\xFFz"}, two).upper_bound, std::nullopt);
}

TEST_F(WriteMetricsTest, CountsAFieldAsNullUnderANullStruct) {
  create({.schema = {.fields = {optional_field("p", struct_type({required_field("x", "double")})),
                                optional_field("l", list_type({TypeKind::Int}))}}});
  const DataFile file = write_one({{{}, Values{1L, 2L, 3L}}, {Values{5.0}, {}}});
  EXPECT_EQ(metrics(file, "p.x").value_count, 2);
  EXPECT_EQ(metrics(file, "p.x").null_count, 1);
  EXPECT_EQ(metrics(file, "p.x").lower_bound, encode_value({TypeKind::Double}, 5.0));
  const ColumnMetrics& elements = metrics(file, "l.element");
  EXPECT_EQ(elements, (ColumnMetrics{elements.field_id, elements.size_bytes}));
}

TEST_F(WriteMetricsTest, FollowsModesAndKeepsBoundsForSortedColumns) {
  Schema wide;
  for (const char* name : {"first", "counted", "beyond", "full", "sorted"}) {
    wide.fields.push_back(optional_field(name, "string"));
  }
  create({.schema = wide,
          .order_by = {"sorted"},
          .properties = {{"write.metadata.metrics.max-inferred-column-defaults", "2"},
                         {"write.metadata.metrics.column.counted", "counts"},
                         {"write.metadata.metrics.column.full", "FULL"}}});
  const std::string text(20, 'a');
  const DataFile file = write_one({Values(5, text)});
  EXPECT_EQ(metrics(file, "first").lower_bound, text.substr(0, 16));
  EXPECT_EQ(metrics(file, "counted").null_count, 0);
  EXPECT_EQ(metrics(file, "counted").lower_bound, std::nullopt);
  EXPECT_EQ(file.find_metrics(schema().fields[2].id), nullptr);
  EXPECT_EQ(metrics(file, "full").upper_bound, text);
  EXPECT_EQ(metrics(file, "sorted").lower_bound, text.substr(0, 16));
}

}  // namespace
}  // namespace bergy::test
