#include "data/adopt_files.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/memory.h>
#include <parquet/arrow/writer.h>

#include "data/arrow_types.h"
#include "format/name_mapping.h"
#include "format/value_codec.h"
#include "support/errors.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

class AdoptFilesTest : public WritingTest {
 protected:
  // By Arrow's own writers. A Parquet file has a row group for each two rows.
  void put(const std::string& name, const Batch& batch, FileFormat format = FileFormat::Parquet) {
    const auto out = value_or_throw(arrow::io::BufferOutputStream::Create());
    const auto rows = value_or_throw(arrow::Table::FromRecordBatches({batch}));
    if (format == FileFormat::Parquet) {
      throw_if_failed(parquet::arrow::WriteTable(*rows, arrow::default_memory_pool(), out, 2));
    } else {
      const auto writer = value_or_throw(arrow::adapters::orc::ORCFileWriter::Open(out.get()));
      throw_if_failed(writer->Write(*rows));
      throw_if_failed(writer->Close());
    }
    write_file(folder / ("in/" + name), value_or_throw(out->Finish())->ToString());
  }

  std::vector<DataFile> describe(const std::string& name = "", const Properties& filter = {},
                                 FileFormat format = FileFormat::Parquet) {
    return describe_files(table, folder / ("in/" + name), format, filter);
  }

  void create_ab(std::vector<std::string> partition_by = {}, Properties properties = {}) {
    create({.schema = {.fields = {required_field("a", "long"), optional_field("b", "long"),
                                  optional_field("s", "string")}},
            .partition_by = std::move(partition_by),
            .properties = std::move(properties)});
  }

  Value bound(const DataFile& file, const std::string& column, bool upper) const {
    const auto& bytes =
        upper ? metrics(file, column).upper_bound : metrics(file, column).lower_bound;
    return bytes ? to_value(decode_value(schema().field(schema().resolve(column)).type, *bytes))
                 : Value();
  }

  void expect_refusal(const Batch& batch, const std::string& text) {
    put("bad.parquet", batch);
    EXPECT_THAT([&] { describe(); }, Fails(ErrorKind::InvalidArgument, text));
    EXPECT_THAT([&] { describe(); }, Fails(ErrorKind::InvalidArgument, "bad.parquet"));
  }
};

TEST_F(AdoptFilesTest, MeasuresColumnsByTheirMappedNamesNotTheirPlaces) {
  create_ab({}, {{std::string(kNameMappingProperty),
                  R"([{"field-id": 1, "names": ["a", "old"]}, {"field-id": 2, "names": ["b"]}])"}});
  const Batch rows = batch_of({{"b", json_array(arrow::int32(), "[null, null, 300, 1, -20]")},
                               {"extra", json_array(arrow::utf8(), R"(["", "", "", "", ""])")},
                               {"old", json_array(arrow::int64(), "[10, 11, 12, 13, 14]")}});
  for (const FileFormat format : {FileFormat::Parquet, FileFormat::Orc}) {
    put("f", rows, format);
    const DataFile file = describe("f", {}, format).at(0);
    EXPECT_EQ(file.path, "file://" + (folder / "in/f"));
    EXPECT_EQ(file.record_count, 5);
    EXPECT_EQ(file.split_offsets.size(), format == FileFormat::Orc ? 1 : 3);
    EXPECT_EQ(file.metrics.size(), 2);
    EXPECT_EQ(bound(file, "a", false), Value(10L));
    EXPECT_EQ(bound(file, "b", false), Value(-20L));
    EXPECT_EQ(metrics(file, "b").upper_bound, encode_value({TypeKind::Long}, int64_t{300}));
    EXPECT_EQ(metrics(file, "b").null_count, 2);
  }
}

TEST_F(AdoptFilesTest, ClaimsNoMoreThanTheFooterKnows) {
  create({.schema = {.fields = {optional_field("d", "double"), optional_field("s", "string"),
                                optional_field("p", struct_type({optional_field("x", "int")}))}}});
  // Parquet keeps no bounds for a row group with a value this long.
  const std::string texts = R"(["a", "b", ")" + std::string(5000, 'z') + "\"]";
  const Batch rows =
      batch_of({{"d", json_array(arrow::float64(), "[NaN, 2, 1]")},
                {"s", json_array(arrow::utf8(), texts)},
                {"p", json_array(arrow::struct_({{"x", arrow::int32()}}), "[null, [5], [null]]")}});
  for (const FileFormat format : {FileFormat::Parquet, FileFormat::Orc}) {
    put("f", rows, format);
    const DataFile file = describe("", {}, format).at(0);
    EXPECT_EQ(metrics(file, "d").nan_count, std::nullopt);
    EXPECT_TRUE(bound(file, "d", true).is_null() || bound(file, "d", true) == Value(2.0));
    EXPECT_TRUE(bound(file, "s", true).is_null() || bound(file, "s", true) > Value("zz"));
    EXPECT_EQ(metrics(file, "p.x").null_count, 2);
  }
}

TEST_F(AdoptFilesTest, ReadsPartitionsFromHiveFoldersAndSkipsHiddenFiles) {
  create_ab({"b", "s"});
  const Batch rows = long_columns({{"a", {1}}});
  put("b=0/s=a%2Fb+c%/f", rows);
  put("b=1/S=__HIVE_DEFAULT_PARTITION__/f", rows);
  put("b=1/s=/empty", rows->Slice(1));
  for (const char* name : {"in/_SUCCESS", "in/b=0/.f.crc", "in/_temporary/0/f"}) {
    write_file(folder / name, "no rows here");
  }
  const std::vector<DataFile> files = describe();
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0].partition, (Partition{0L, "a/b+c%"}));
  EXPECT_EQ(files[1].partition, (Partition{1L, {}}));
  EXPECT_EQ(describe("", {{"b", "01"}}), std::vector{files[1]});
  EXPECT_EQ(describe("b=0"), std::vector{files[0]});
  EXPECT_THAT([&] { describe("", {{"a", "1"}}); }, Fails(ErrorKind::InvalidArgument, "'a'"));
}

TEST_F(AdoptFilesTest, RefusesPartitionsThatFoldersDoNotGive) {
  create_ab({"b"});
  put("b=2/f", long_columns({{"a", {1, 1}}, {"b", {2, 3}}}));
  EXPECT_THAT([&] { describe(); }, Fails(ErrorKind::InvalidArgument, "other values"));
  create_ab({"s"});
  EXPECT_THAT([&] { describe(); }, Fails(ErrorKind::InvalidArgument, "s=VALUE"));
  create_ab({"bucket(4, a)"});
  EXPECT_THAT([&] { describe(); }, Fails(ErrorKind::Unsupported, "bucket[4]"));
}

TEST_F(AdoptFilesTest, RefusesFilesThatWouldBeMisread) {
  create_ab();
  expect_refusal(batch_of({{"a", json_array(arrow::float64(), "[1]")}}), "'a' is double");
  expect_refusal(batch_of({{"a", json_array(arrow::int64(), "[null]")}}), "has nulls");
  expect_refusal(long_columns({{"b", {1}}}), "'a' is required");
  expect_refusal(long_columns({{"a", {1}}, {"B", {1}}}), "spelled 'B'");
  const auto with_wrong_id = to_arrow(Schema{.fields = {{2, "a", {TypeKind::Long}}}});
  expect_refusal(arrow::RecordBatch::Make(with_wrong_id, 1, {json_array(arrow::int64(), "[1]")}),
                 "field id 2 in the file, but 1");
}

TEST_F(AdoptFilesTest, NamesAFileOfAnotherFormatAndAPlaceWithoutFiles) {
  create_ab();
  write_file(folder / "in/rows.csv", "a,b\n1,2\n3,4\n");
  for (const FileFormat format : {FileFormat::Parquet, FileFormat::Orc, FileFormat::Avro}) {
    EXPECT_THAT([&] { describe("", {}, format); }, Fails(ErrorKind::Corrupt, "rows.csv"));
  }
  EXPECT_THAT([&] { describe("nowhere"); }, Fails(ErrorKind::NotFound, "nowhere"));
}

TEST_F(AdoptFilesTest, TakesFilesWhoseIdsAgreeWithTheTable) {
  using Values = std::vector<Value>;
  for (const char* format : {"parquet", "orc", "avro"}) {
    create(
        {.schema = {.fields = {optional_field("1st", "decimal(9, 2)"), optional_field("u", "uuid"),
                               optional_field("l", list_type({TypeKind::Date})),
                               optional_field("m", map_type({TypeKind::Int}, {TypeKind::Time}))}},
         .properties = {{"write.format.default", format}}});
    const DataFile written = write_one({{Int128{150}, {}, Values{1L}, Values{1L, 2L}}});
    const DataFile found = describe_files(table, written.path, written.format, {}).at(0);
    EXPECT_EQ(found.record_count, 1);
    EXPECT_EQ(found.split_offsets, written.split_offsets);
    if (written.format == FileFormat::Avro) continue;
    EXPECT_EQ(metrics(found, "1st"), metrics(written, "1st"));
  }
}

}  // namespace
}  // namespace bergy::test
