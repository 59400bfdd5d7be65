#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <orc/OrcFile.hh>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/scan_reader.h"
#include "data/write/batches.h"
#include "format/metadata_json.h"
#include "format/variant.h"
#include "io/location.h"
#include "support/errors.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

using testing::HasSubstr;
using Values = std::vector<Value>;

Value random_value(const Field& field, std::mt19937_64& random) {
  using enum TypeKind;
  const Type& type = field.type;
  if (type.kind == Unknown || (!field.required && random() % 4 == 0)) return {};
  const int64_t number = static_cast<int64_t>(random() % 2001) - 1000;
  const char letter = static_cast<char>('a' + random() % 26);
  if (type.is_nested()) {
    Values values;
    for (auto count = type.kind == Struct ? 1 : random() % 4; count > 0; --count) {
      for (const Field& child : type.fields) values.push_back(random_value(child, random));
    }
    return values;
  }
  if (type.kind == Variant) {
    const auto variant = variant_from_json(format_text("{{\"{}\": {}}}", letter, number));
    return Values{variant.metadata, variant.value};
  }
  if (type.kind == Boolean) return number > 0;
  if (type.is_floating()) return static_cast<double>(number) / 4;
  if (type.kind == Decimal) return Int128{number} << (type.precision * 3 - 10);
  if (type.kind == Int || type.kind == Date) return number;
  if (type.kind == Time) return number * number;
  if (type.kind < String) return number * 1'234'567'891'011;
  if (type.kind >= Geometry) return *from_hex("0101000000000000000000f03f0000000000000040");
  return std::string(type.kind == Uuid    ? 16
                     : type.kind == Fixed ? type.length
                                          : random() % 5,
                     letter);
}

class FileEncodersTest : public WritingTest {
 protected:
  void create_with(const std::vector<std::string>& types, Properties properties) {
    Schema schema;
    for (const std::string& type : types) {
      schema.fields.push_back(optional_field(format_text("c{}", schema.fields.size()), type));
    }
    create_with_fields(schema.fields, std::move(properties));
  }

  void create_with_fields(std::vector<Field> fields, Properties properties = {}) {
    properties["format-version"] = "3";
    create({.schema = {.fields = std::move(fields)}, .properties = std::move(properties)});
  }

  // Each primitive type alone, required in a struct, and deep inside lists and maps.
  void create_with_every_shape(const std::string& format, bool with_time = true) {
    std::vector<Field> fields;
    for (const char* name : {"boolean",        "int",
                             "long",           "float",
                             "double",         "decimal(9, 2)",
                             "decimal(18, 0)", "decimal(25, 5)",
                             "date",           "time",
                             "timestamp",      "timestamptz",
                             "timestamp_ns",   "timestamptz_ns",
                             "string",         "uuid",
                             "fixed[3]",       "binary",
                             "variant",        "geometry",
                             "geography"}) {
      if (!with_time && std::string_view(name) == "time") continue;
      const Type type = parse_primitive_type(name);
      const Type pair = struct_type({required_field("a", type), optional_field("b", type)});
      for (const Type& shape : {type, pair, list_type(type, true), list_type(list_type(pair)),
                                struct_type({required_field("m", map_type({TypeKind::Int}, type))}),
                                map_type({TypeKind::String}, list_type(type), true)}) {
        fields.push_back(optional_field(format_text("c{}", fields.size()), shape));
      }
      fields.push_back(required_field(format_text("c{}", fields.size()), type));
    }
    create_with_fields(fields, {{"write.format.default", format}});
  }

  std::vector<Values> random_rows(int count) const {
    std::mt19937_64 random(11);
    std::vector<Values> rows(count);
    for (Values& row : rows) {
      for (const Field& field : schema().fields) row.push_back(random_value(field, random));
    }
    return rows;
  }

  void expect_rows(const Batch& batch, std::span<const Values> rows) const {
    ASSERT_EQ(batch->num_rows(), rows.size());
    for (int i = 0; i < batch->num_columns(); ++i) {
      const Type& type = schema().fields[i].type;
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        ASSERT_TRUE(value_at(type, *batch->column(i), row) == rows[row][i])
            << to_string(type) << " in row " << row;
      }
    }
  }

  static std::shared_ptr<parquet::FileMetaData> parquet_footer(const DataFile& file) {
    return parquet::ParquetFileReader::OpenFile(*local_path(file.path))->metadata();
  }

  static std::unique_ptr<orc::Reader> open_orc(const DataFile& file) {
    return orc::createReader(orc::readLocalFile(*local_path(file.path)), {});
  }
};

TEST_F(FileEncodersTest, ArrowReadsEveryShapeOfEveryTypeFromParquetAndOrc) {
  for (const char* format : {"parquet", "orc"}) {
    SCOPED_TRACE(format);
    // Arrow reads ORC's time as a number, which no time column takes.
    create_with_every_shape(format, std::string_view(format) != "orc");
    const std::vector<Values> rows = random_rows(120);
    const auto files = write({make_batch(schema(), rows)->Slice(3)});
    expect_rows(conform(read_with_arrow(files.at(0)), schema()), std::span(rows).subspan(3));
  }
}

TEST_F(FileEncodersTest, AScanReadsEveryShapeOfEveryTypeInEveryFormat) {
  for (const char* format : {"parquet", "orc", "avro"}) {
    SCOPED_TRACE(format);
    create_with_every_shape(format);
    const std::vector<Values> rows = random_rows(60);
    std::vector<ScanTask> tasks(1);
    tasks[0].file = write({make_batch(schema(), rows)->Slice(3)}).at(0);
    const BatchReader scan = read_tasks(table, {.projection = schema()}, tasks);
    expect_rows(concatenate(value_or_throw(scan->ToRecordBatches())), std::span(rows).subspan(3));
  }
}

TEST_F(FileEncodersTest, WritesRowsWhoseListsAndMapsAreAllEmptyOrNull) {
  for (const char* format : {"parquet", "orc", "avro"}) {
    SCOPED_TRACE(format);
    create_with_every_shape(format);
    std::vector<Values> rows = random_rows(2);
    for (size_t i = 0; i < schema().fields.size(); ++i) {
      const TypeKind kind = schema().fields[i].type.kind;
      if (kind != TypeKind::List && kind != TypeKind::Map) continue;
      rows[0][i] = Values();
      rows[1][i] = Value();
    }
    std::vector<ScanTask> tasks(1);
    tasks[0].file = write_one(rows);
    expect_rows(next_batch(*read_tasks(table, {.projection = schema()}, tasks)), rows);
  }
}

TEST_F(FileEncodersTest, EveryTypeSurvivesBeingSpilledAndSorted) {
  create_with_every_shape("parquet");
  Schema with_keys = schema();
  with_keys.fields.push_back(required_field("part", "boolean"));
  with_keys.fields.push_back(required_field("rank", "long"));
  create({.schema = with_keys,
          .partition_by = {"part"},
          .order_by = {"rank"},
          .properties = {{"format-version", "3"}}});
  std::vector<Values> rows = random_rows(30);
  table.runtime.memory_bytes = 64 << 10;
  const auto files = write({make_batch(schema(), rows)});
  ASSERT_EQ(files.size(), 2);
  std::ranges::stable_sort(rows, {},
                           [](const Values& row) { return Values(row.end() - 2, row.end()); });
  expect_rows(concatenate({conform(read_with_arrow(files[0]), schema()),
                           conform(read_with_arrow(files[1]), schema())}),
              rows);
}

TEST_F(FileEncodersTest, ParquetHasTheSpecificationsTypesWithIdsAndTheSchema) {
  create_with({"decimal(9, 2)", "decimal(18, 2)", "decimal(19, 2)", "uuid", "unknown", "time",
               "timestamptz_ns", "variant", "geography"},
              {});
  const auto footer = parquet_footer(write_one(random_rows(1)));
  const std::string printed = footer->schema()->ToString();
  for (const char* line :
       {"int32 field_id=1 c0 (Decimal", "int64 field_id=2 c1 (Decimal",
        "fixed_len_byte_array(9) field_id=3 c2 (Decimal", "field_id=4 c3 (UUID)",
        "c5 (Time(isAdjustedToUTC=false, timeUnit=microseconds",
        "c6 (Timestamp(isAdjustedToUTC=true, timeUnit=nanoseconds", "field_id=8 c7 (Variant",
        "required binary field_id=-1 metadata", "c8 (Geography"}) {
    EXPECT_THAT(printed, HasSubstr(line));
  }
  EXPECT_THAT(printed, testing::Not(HasSubstr("c4")));
  EXPECT_EQ(parse_schema(*footer->key_value_metadata()->Get("iceberg.schema")), schema());
  EXPECT_EQ(footer->RowGroup(0)->ColumnChunk(0)->compression(), arrow::Compression::ZSTD);
}

TEST_F(FileEncodersTest, ParquetNamesAreSanitisedAndStayDistinct) {
  create_with_fields({optional_field("a.b", "long"), optional_field("1st col", "long"),
                      optional_field("a_x2Eb", "long"), optional_field("pos", "long")});
  EXPECT_THAT(read_with_arrow(write_one({{1L, 2L, 3L, 4L}}))->schema()->field_names(),
              testing::ElementsAre("a_x2Eb", "_1st_x20col", "a_x2Eb_", "pos"));
}

TEST_F(FileEncodersTest, ParquetFollowsItsProperties) {
  create_with({"long", "long"}, {{"write.parquet.compression-codec", "GZIP"},
                                 {"write.parquet.compression-level", "1"},
                                 {"write.parquet.row-group-size-bytes", "20000"},
                                 {"write.parquet.dict-encoding-enabled.column.c0", "false"},
                                 {"write.parquet.stats-enabled.column.c0", "false"},
                                 {"write.parquet.bloom-filter-enabled.column.c1", "true"}});
  const DataFile file = write_one(random_rows(10'000));
  const auto footer = parquet_footer(file);
  ASSERT_GT(footer->num_row_groups(), 1);
  ASSERT_EQ(file.split_offsets.size(), footer->num_row_groups());
  const auto last = footer->RowGroup(footer->num_row_groups() - 1);
  EXPECT_EQ(file.split_offsets.front(), 4);
  EXPECT_EQ(file.split_offsets.back(), last->ColumnChunk(0)->data_page_offset());
  EXPECT_EQ(last->ColumnChunk(0)->compression(), arrow::Compression::GZIP);
  EXPECT_FALSE(last->ColumnChunk(0)->has_dictionary_page());
  EXPECT_FALSE(last->ColumnChunk(0)->is_stats_set());
  EXPECT_FALSE(last->ColumnChunk(0)->bloom_filter_offset());
  EXPECT_TRUE(last->ColumnChunk(1)->bloom_filter_offset());
  EXPECT_TRUE(metrics(file, "c0").lower_bound);
}

TEST_F(FileEncodersTest, ParquetStartsNoDictionaryThatWouldOverflow) {
  create_with({"long", "long", "long"}, {});
  std::mt19937_64 random(3);
  const auto below = [&](uint64_t limit) { return static_cast<int64_t>(random() % limit); };
  std::vector<Values> rows(5000);
  for (Values& row : rows) row = {below(10), below(50'000), below(2'000'000)};
  const auto footer = parquet_footer(write_one(rows));
  const auto group = footer->RowGroup(0);
  EXPECT_TRUE(group->ColumnChunk(0)->has_dictionary_page());
  EXPECT_TRUE(group->ColumnChunk(1)->has_dictionary_page());
  EXPECT_FALSE(group->ColumnChunk(2)->has_dictionary_page());
}

TEST_F(FileEncodersTest, ParquetTakesEveryCodecAndBothPageVersions) {
  for (const char* codec : {"snappy", "lz4", "brotli", "uncompressed"}) {
    create_with({"string", "boolean"},
                {{"write.parquet.compression-codec", codec}, {"write.parquet.page-version", "v2"}});
    const std::vector<Values> rows = random_rows(20);
    expect_rows(read_with_arrow(write_one(rows)), rows);
  }
}

TEST_F(FileEncodersTest, OrcHasTheSpecificationsAttributes) {
  create_with({"time", "unknown", "fixed[3]", "timestamp_ns", "variant"},
              {{"write.format.default", "orc"}, {"write.orc.bloom.filter.columns", "c0"}});
  const auto reader = open_orc(write_one({{5L, {}, "abc", 1L, {}}}));
  const auto attribute = [&](int column, const std::string& key) {
    return reader->getType().getSubtype(column)->getAttributeValue("iceberg." + key);
  };
  EXPECT_EQ(attribute(0, "long-type"), "TIME");
  EXPECT_EQ(attribute(0, "required"), "false");
  EXPECT_EQ(attribute(1, "id"), "3");
  EXPECT_EQ(attribute(1, "binary-type") + attribute(1, "length"), "FIXED3");
  EXPECT_EQ(attribute(2, "timestamp-unit"), "NANOS");
  EXPECT_EQ(attribute(3, "struct-type"), "VARIANT");
  EXPECT_EQ(reader->getBloomFilters(0, {1}).size(), 1);
}

TEST_F(FileEncodersTest, OrcSplitsAtItsStripes) {
  create_with({"long"}, {{"write.format.default", "orc"}, {"write.orc.stripe-size-bytes", "1000"}});
  std::vector<int64_t> noise(100'000);
  std::ranges::generate(noise, std::mt19937_64(3));
  const DataFile file = write({long_columns({{"c0", noise}})}).at(0);
  const auto reader = open_orc(file);
  ASSERT_GT(reader->getNumberOfStripes(), 1);
  std::vector<int64_t> offsets;
  for (uint64_t i = 0; i < reader->getNumberOfStripes(); ++i) {
    offsets.push_back(static_cast<int64_t>(reader->getStripe(i)->getOffset()));
  }
  EXPECT_EQ(file.split_offsets, offsets);
}

TEST_F(FileEncodersTest, OrcRefusesTheTimesThatItWouldMove) {
  create_with({"timestamp"}, {{"write.format.default", "orc"}});
  const std::vector<Values> rows = {{-1'000'001L}, {-1'000'000L}, {-999'001L}, {0L}};
  expect_rows(conform(read_with_arrow(write_one(rows)), schema()), rows);
  EXPECT_THAT([&] { write_one({{-1L}}); }, Fails(ErrorKind::InvalidArgument, "1969-12-31"));
}

TEST_F(FileEncodersTest, RefusesByNameWhatAFormatCannotHold) {
  for (const char* format : {"parquet", "orc"}) {
    create_with_fields({optional_field("tags", list_type({TypeKind::Unknown}))},
                       {{"write.format.default", format}});
    EXPECT_THAT([&] { write_one({Values(1)}); }, Fails(ErrorKind::Unsupported, "tags"));
  }
  EXPECT_THAT(
      [&] {
        create_with({"long"}, {{"write.parquet.compression-codec", "zip"}});
        write_one({{1L}});
      },
      Fails(ErrorKind::InvalidArgument, "write.parquet.compression-codec"));
  EXPECT_EQ(files_on_disk(), 0);
}

}  // namespace
}  // namespace bergy::test
