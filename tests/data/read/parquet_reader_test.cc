#include "data/read/file_table.h"
#include "format/name_mapping.h"
#include "format/variant.h"

namespace bergy::read_test {
namespace {

using ParquetReading = FileTable;
using testing::StartsWith;

TEST_F(ParquetReading, ReadsLegacyStringsListsAndTimestamps) {
  evolve({column(1, "s", "string"), column(2, "l", list_type({TypeKind::Int}, false, 4)),
          column(3, "t", "timestamptz")});
  metadata_->properties[std::string(kNameMappingProperty)] = to_json(make_name_mapping(schema()));
  const Batch batch =
      batch_of({arrow::field("s", arrow::binary()),
                arrow::field("l", arrow::list(arrow::field("array_element", arrow::int16()))),
                arrow::field("t", arrow::timestamp(arrow::TimeUnit::MICRO))},
               R"([["x", [1, 2], "3000-01-01T00:00:00.000001"]])");
  const DataFile file = write_parquet(batch, {.arrow = parquet::ArrowWriterProperties::Builder()
                                                           .enable_deprecated_int96_timestamps()
                                                           ->disable_compliant_nested_types()
                                                           ->build()});
  EXPECT_THAT(scan(file, "s = 'x' AND t > '2999-01-01'"),
              ElementsAre(StartsWith("x|[1,2]|3000-01-01T00:00:00.000001")));
}

TEST_F(ParquetReading, BringsOtherUnitsToTheTablesAndRoundsDown) {
  evolve({column(1, "ms", "timestamp"), column(2, "ns", "timestamp"), column(3, "t", "time"),
          column(4, "u", "long")});
  const DataFile file = write_parquet(batch_of(
      {with_id(1, "ms", arrow::timestamp(arrow::TimeUnit::MILLI)),
       with_id(2, "ns", arrow::timestamp(arrow::TimeUnit::NANO)),
       with_id(3, "t", arrow::time32(arrow::TimeUnit::MILLI)), with_id(4, "u", arrow::uint32())},
      "[[1, -1, 1000, 4000000000]]"));
  EXPECT_EQ(scan(file,
                 "ms = '1970-01-01T00:00:00.001' AND ns = '1969-12-31T23:59:59.999999' AND t = "
                 "'00:00:01' AND u = 4000000000")
                .size(),
            1);
}

TEST_F(ParquetReading, IgnoresTheArrowTypesThatTheWriterWasHanded) {
  evolve({column(1, "s", "string"), column(2, "l", list_type({TypeKind::String}, false, 3))});
  const Batch batch =
      batch_of({with_id(1, "s", arrow::dictionary(arrow::int8(), arrow::utf8())),
                with_id(2, "l", arrow::large_list(with_id(3, "element", arrow::large_utf8())))},
               R"([["a", ["b"]]])");
  EXPECT_THAT(
      scan(write_parquet(
          batch, {.arrow = parquet::ArrowWriterProperties::Builder().store_schema()->build()})),
      ElementsAre("a|[b]"));
}

TEST_F(ParquetReading, ReadsAndFiltersTheExtensionTypesAndNanoseconds) {
  evolve({column(1, "u", "uuid"), column(2, "g", "geometry"), column(3, "t", "timestamp_ns"),
          column(4, "v", "variant")});
  const Variant variant = variant_from_json(R"({"a":[1]})");
  const std::vector<std::vector<Value>> rows = {
      {std::string(16, '\x10'), Value(), 1L, Value()},
      {std::string(16, '\xf0'), "\x01", 2L, std::vector<Value>{variant.metadata, variant.value}},
      {std::string(16, '\x20'), "\x02", 3L, Value()},
      {std::string(16, '\xe0'), Value(), 4L, Value()}};
  const DataFile file = write_parquet(make_batch(schema(), rows));
  std::vector<Field> fields = schema().fields;
  fields.push_back(column(5, "x", "unknown"));
  evolve(fields);
  EXPECT_THAT(
      scan(file, "u > '80000000-0000-0000-0000-000000000000'"),
      ElementsAre(
          R"(f0f0f0f0-f0f0-f0f0-f0f0-f0f0f0f0f0f0|01|1970-01-01T00:00:00.000000002|{"a":[1]}|null)",
          "e0e0e0e0-e0e0-e0e0-e0e0-e0e0e0e0e0e0|null|1970-01-01T00:00:00.000000004|null|null"));
}

TEST_F(ParquetReading, PutsShreddedVariantsBackTogether) {
  const auto shredded = [](Type typed) {
    return struct_type(
        {column(-1, "value", "binary"), column(-1, "typed_value", std::move(typed))});
  };
  Type stored = shredded(
      struct_type({column(-1, "n", shredded({TypeKind::Long})),
                   column(-1, "l", shredded(list_type(shredded({TypeKind::String}), true, -1)))}));
  stored.fields.push_back(column(-1, "metadata", "binary"));

  using List = std::vector<Value>;
  const std::vector<std::string_view> names = {"l", "m", "n"};
  const std::string metadata = encode_variant_names(names);
  const std::string yes = variant_from_json("true").value;
  const std::string rest = encode_variant_object(std::vector<VariantField>{{1, yes}});
  const Value none;
  const List missing = {none, none};
  const std::vector<List> rows = {
      {Value(List{rest,
                  List{List{none, 5L}, List{none, List{List{none, "a"}, List{yes, none}, missing}}},
                  metadata})},
      {Value(List{none, List{List{yes, none}, missing}, metadata})},
      {Value(List{yes, none, metadata})},
      {Value(List{none, none, metadata})},
      {none}};
  const DataFile file = write_parquet(make_batch({.fields = {column(1, "v", stored)}}, rows));
  evolve({column(1, "v", "variant")});
  EXPECT_THAT(scan(file), ElementsAre(R"({"l":["a",true,null],"m":true,"n":5})", R"({"n":true})",
                                      "true", "null", "null"));
  EXPECT_EQ(scan(file, "v IS NULL").size(), 1);
}

TEST_F(ParquetReading, SkipsRowGroupsByTheirStatistics) {
  evolve({column(1, "n", "long")});
  const DataFile file = write_parquet(numbers(1, 0, 300), {.row_group_rows = 100});
  EXPECT_EQ(rows_not_skipped(file, "n >= 250"), 100);
  EXPECT_EQ(rows_not_skipped(file, "n < 5 OR n = 299"), 200);
  EXPECT_EQ(rows_not_skipped(file, "n IS NULL"), 0);
  EXPECT_THAT(scan({{file}}, {select({"_pos"}), where("n IN (5, 299)")}), ElementsAre("5", "299"));
}

TEST_F(ParquetReading, SkipsNothingWithoutStatistics) {
  evolve({column(1, "n", "int")});
  const DataFile file = write_parquet(
      batch_of(to_arrow(schema())->fields(), "[[7], [null]]"),
      {.properties = parquet::WriterProperties::Builder().disable_statistics()->build()});
  EXPECT_THAT(scan(file, "n IS NULL"), ElementsAre("null"));
  EXPECT_THAT(scan(file, "n = 7"), ElementsAre("7"));
}

TEST_F(ParquetReading, FindsNanThatStatisticsLeaveOut) {
  evolve({column(1, "x", "double")});
  const DataFile file = write_parquet("[[1.5], [NaN]]");
  EXPECT_EQ(scan(file, "x != 1.5").size(), 1);
  EXPECT_EQ(scan(file, "x IS NAN").size(), 1);
}

TEST_F(ParquetReading, SkipsRowGroupsByTheirBloomFilters) {
  evolve({column(1, "i", "int"), column(2, "s", "string"), column(3, "d", "decimal(9, 2)"),
          column(4, "t", "date")});
  parquet::WriterProperties::Builder properties;
  for (const char* name : {"i", "s", "d", "t"}) properties.enable_bloom_filter(name, {.ndv = 100});
  const DataFile file = write_parquet(
      batch_of(to_arrow(schema())->fields(), R"([[-1, "a", "-1.00", 1], [9, "z", "9.00", 9]])"),
      {.properties = properties.build()});
  evolve({column(1, "i", "long"), column(2, "s", "string"), column(3, "d", "decimal(20, 2)"),
          column(4, "t", "timestamp")});
  for (const char* miss : {"i = 5", "s IN ('m', 'n')", "d = 2"})
    EXPECT_EQ(rows_not_skipped(file, miss), 0) << miss;
  for (const char* hit :
       {"i = -1", "s IN ('m', 'z')", "d = -1", "t = '1970-01-02'", "i != 5", "i = 5 OR s > 'b'"}) {
    EXPECT_EQ(rows_not_skipped(file, hit), 2) << hit;
  }
}

TEST_F(ParquetReading, DecodesTheColumnsOfOneLargeRowGroupSideBySide) {
  evolve({column(1, "a", "long"), column(2, "b", "long")});
  const Batch second = numbers(2, 5, 70'005);
  const DataFile file = write_parquet(value_or_throw(
      numbers(1, 0, 70'000)
          ->AddColumn(1, second->schema()->field(0)->WithName("m"), second->column(0))));
  EXPECT_THAT(scan(file, "a IN (0, 69999)"), ElementsAre("0|5", "69999|70004"));
}

TEST_F(ParquetReading, NamesAFileThatIsMiscountedTruncatedOrDamaged) {
  evolve({column(1, "n", "long")});
  DataFile file = write_parquet(
      numbers(1, 0, 1000),
      {.properties = parquet::WriterProperties::Builder().enable_page_checksum()->build()});
  std::string bytes = test::read_file(file.path);
  const auto reading = [&] { scan(file); };

  ++file.record_count;
  EXPECT_THAT(reading, testing::AllOf(Fails(ErrorKind::Corrupt, file.path),
                                      Fails(ErrorKind::Corrupt, "1001")));
  --file.record_count;
  test::write_file(file.path, bytes.substr(0, bytes.size() / 2));
  EXPECT_THAT(reading, Fails(ErrorKind::Corrupt, file.path));
  bytes[500] ^= 1;
  test::write_file(file.path, bytes);
  EXPECT_THAT(reading, Fails(ErrorKind::Corrupt, file.path));
}

TEST_F(ParquetReading, RefusesAnEncryptedFileByName) {
  evolve({column(1, "n", "long")});
  DataFile file = write_parquet("[[1]]");
  file.key_metadata = "key";
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Unsupported, file.path));

  file.key_metadata.reset();
  std::string bytes = test::read_file(file.path);
  bytes.back() = 'E';
  test::write_file(file.path, bytes);
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Unsupported, "encrypted"));
}

}  // namespace
}  // namespace bergy::read_test
