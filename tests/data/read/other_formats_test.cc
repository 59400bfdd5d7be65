#include <orc/OrcFile.hh>

#include "avro/container.h"
#include "data/read/file_table.h"
#include "format/metadata_columns.h"
#include "format/name_mapping.h"
#include "format/variant.h"

namespace bergy::read_test {
namespace {

using testing::StartsWith;

template <typename OrcBatch>
OrcBatch& child(orc::ColumnVectorBatch& parent, int index) {
  return dynamic_cast<OrcBatch&>(*dynamic_cast<orc::StructVectorBatch&>(parent).fields.at(index));
}

void put(orc::ColumnVectorBatch& batch, int row, std::string_view text) {
  auto& strings = dynamic_cast<orc::StringVectorBatch&>(batch);
  strings.data[row] = const_cast<char*>(text.data());
  strings.length[row] = std::ssize(text);
}

void put_null(orc::ColumnVectorBatch& batch, int row) {
  batch.hasNulls = true;
  batch.notNull[row] = 0;
}

class OtherFormats : public FileTable {
 protected:
  // `ids` go to the types depth first; 0 gives none. `fill` is called once for each stripe.
  DataFile write_orc(const std::string& type_text, const std::vector<int32_t>& ids, int rows,
                     const std::function<void(orc::ColumnVectorBatch&)>& fill, int stripes = 1) {
    const std::unique_ptr<orc::Type> type = orc::Type::buildTypeFromString(type_text);
    type->getColumnId();
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != 0)
        const_cast<orc::Type*>(type->getTypeByColumnId(i + 1))
            ->setAttribute("iceberg.id", std::to_string(ids[i]));
    }
    const std::string path = new_path("orc");
    const auto output = orc::writeLocalFile(path);
    const auto writer = orc::createWriter(
        *type, output.get(),
        orc::WriterOptions().setStripeSize(1).setCompression(orc::CompressionKind_NONE));
    for (int stripe = 0; stripe < stripes; ++stripe) {
      const auto batch = writer->createRowBatch(rows);
      fill(*batch);
      batch->numElements = rows;
      writer->add(*batch);
    }
    writer->close();
    return describe(path, FileFormat::Orc, int64_t{rows} * stripes);
  }

  DataFile write_avro(std::string_view fields, int rows,
                      const std::function<void(avro::Encoder&, int)>& encode) {
    const std::string path = new_path("avro");
    const avro::Node record = avro::parse_schema(
        format_text(R"({{"type": "record", "name": "r", "fields": [{}]}})", fields));
    avro::ContainerWriter writer(io_->create(path), record, {}, {}, *table_.runtime.random);
    for (int row = 0; row < rows; ++row) {
      encode(writer.encoder(), row);
      writer.end_record();
    }
    writer.close();
    return describe(path, FileFormat::Avro, rows);
  }

  DataFile write_avro_numbers(int first, int count) {
    return write_avro(R"({"name": "n", "type": "int", "field-id": 1})", count,
                      [&](avro::Encoder& out, int row) { out.write_long(first + row); });
  }
};

TEST_F(OtherFormats, OrcPrimitivesAreMatchedByIdAndPromoted) {
  const DataFile file = write_orc(
      "struct<a:smallint,b:boolean,c:float,d:decimal(9,2),e:decimal(30,1),f:string,g:binary,h:date,"
      "i:bigint>",
      {1, 2, 3, 4, 5, 6, 7, 8, 9}, 2, [](orc::ColumnVectorBatch& rows) {
        child<orc::LongVectorBatch>(rows, 0).data[0] = -5;
        child<orc::LongVectorBatch>(rows, 1).data[0] = 1;
        child<orc::DoubleVectorBatch>(rows, 2).data[0] = 1.5;
        child<orc::Decimal64VectorBatch>(rows, 3).values[0] = -314;
        child<orc::Decimal128VectorBatch>(rows, 4).values[0] =
            orc::Int128("-123456789012345678901234");
        put(child<orc::StringVectorBatch>(rows, 5), 0, "text");
        put(child<orc::StringVectorBatch>(rows, 6), 0, "0123456789abcdef");
        child<orc::LongVectorBatch>(rows, 7).data[0] = -1;
        child<orc::LongVectorBatch>(rows, 8).data[0] = 1'000'001;
        for (int i = 0; i < 9; ++i) put_null(child<orc::ColumnVectorBatch>(rows, i), 1);
      });
  evolve({column(9, "a", "time"), column(8, "b", "date"), column(7, "c", "uuid"),
          column(6, "d", "string"), column(5, "e", "decimal(38, 1)"),
          column(4, "f", "decimal(9, 2)"), column(3, "g", "double"), column(2, "h", "boolean"),
          column(1, "i", "long")});
  EXPECT_THAT(scan(file),
              ElementsAre("00:00:01.000001|1969-12-31|30313233-3435-3637-3839-616263646566|text|-"
                          "12345678901234567890123.4|-3.14|1.5|true|-5",
                          "null|null|null|null|null|null|null|null|null"));
  evolve({column(7, "c", "fixed[4]")});
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, file.path));
}

TEST_F(OtherFormats, OrcTimestampsAreExactBefore1970AndAfter2262) {
  const DataFile file = write_orc(
      "struct<a:timestamp,b:timestamp with local time zone,c:timestamp>", {1, 2, 3}, 1,
      [](orc::ColumnVectorBatch& rows) {
        const std::pair<int64_t, int64_t> instants[] = {
            {-86'400, 500'001'000}, {32'503'680'000, 1'000}, {-2, 999'999'999}};
        for (int i = 0; i < 3; ++i) {
          std::tie(child<orc::TimestampVectorBatch>(rows, i).data[0],
                   child<orc::TimestampVectorBatch>(rows, i).nanoseconds[0]) = instants[i];
        }
      });
  evolve(
      {column(1, "a", "timestamp"), column(3, "c", "timestamp_ns"), column(2, "b", "timestamptz")});
  EXPECT_THAT(
      scan(file),
      ElementsAre(StartsWith(
          "1969-12-31T00:00:00.500001|1969-12-31T23:59:58.999999999|3000-01-01T00:00:00.000001")));
}

TEST_F(OtherFormats, OrcNestedFieldsAndVariantsAreProjected) {
  const Variant variant = variant_from_json(R"({"a":1})");
  const DataFile file = write_orc(
      "struct<l:array<struct<x:int,y:string>>,m:map<string,int>,v:struct<metadata:binary,value:"
      "binary>>",
      {1, 2, 3, 4, 5, 6, 7, 8, 0, 0}, 1, [&](orc::ColumnVectorBatch& rows) {
        auto& list = child<orc::ListVectorBatch>(rows, 0);
        list.offsets[0] = 0;
        list.offsets[1] = 1;
        child<orc::LongVectorBatch>(*list.elements, 0).data[0] = 1;
        put(child<orc::StringVectorBatch>(*list.elements, 1), 0, "y");
        auto& map = child<orc::MapVectorBatch>(rows, 1);
        map.offsets[0] = 0;
        map.offsets[1] = 1;
        put(*map.keys, 0, "k");
        put_null(*map.elements, 0);
        auto& parts = child<orc::StructVectorBatch>(rows, 2);
        put(*parts.fields[0], 0, variant.metadata);
        put(*parts.fields[1], 0, variant.value);
      });
  evolve({column(8, "v", "variant"),
          column(5, "m", map_type({TypeKind::String}, {TypeKind::Long}, false, 6, 7)),
          column(1, "l",
                 list_type(struct_type({column(4, "x", "string"), column(9, "z", "int")}), false,
                           2))});
  EXPECT_THAT(scan(file), ElementsAre(R"({"a":1}|[k,null]|[{y,null}])"));
}

TEST_F(OtherFormats, OrcStripesAreSkippedAndKeepTheirPositions) {
  evolve({column(1, "n", "long")});
  metadata_->properties[std::string(kNameMappingProperty)] = to_json(make_name_mapping(schema()));
  int64_t next = 100;
  DataFile file = write_orc(
      "struct<n:bigint>", {}, 2048,
      [&](orc::ColumnVectorBatch& rows) {
        for (int row = 0; row < 2048; ++row)
          child<orc::LongVectorBatch>(rows, 0).data[row] = next++;
      },
      3);
  EXPECT_EQ(rows_not_skipped(file, "n = 5100"), 2048);
  EXPECT_THAT(scan({{file}}, {select({"n", "_pos"}), where("n = 5100")}), ElementsAre("5100|5000"));
  --file.record_count;
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, file.path));
}

TEST_F(OtherFormats, OrcListOfAnImpossibleLengthIsRefused) {
  evolve({column(1, "l", list_type({TypeKind::Long}, false, 2))});
  const DataFile file =
      write_orc("struct<l:array<bigint>>", {1, 2}, 2, [](orc::ColumnVectorBatch& rows) {
        // The offsets come back to 0, so the writer stores the lengths and looks for no elements.
        auto& list = child<orc::ListVectorBatch>(rows, 0);
        list.offsets[0] = 0;
        list.offsets[1] = int64_t{1} << 50;
        list.offsets[2] = 0;
      });
  const BatchReader reader = read_tasks(table_, {.projection = schema(), .limit = 1}, {{file}});
  EXPECT_THAT([&] { next_batch(*reader); }, Fails(ErrorKind::Corrupt, "claims to take"));
}

TEST_F(OtherFormats, AvroFieldsAreMatchedByIdAtEveryDepth) {
  const Variant variant = variant_from_json("[1]");
  const DataFile file =
      write_avro(R"(
      {"name": "dropped", "field-id": 1, "type": ["int", "string"]},
      {"name": "s", "field-id": 2, "type": [{"type": "record", "name": "s", "fields": [
          {"name": "a", "field-id": 3, "type": "boolean"}, {"name": "b", "field-id": 4, "type": "float"}]}, "null"]},
      {"name": "l", "field-id": 5, "type": {"type": "array", "element-id": 6, "items": ["null", "string"]}},
      {"name": "m", "field-id": 7, "type": {"type": "map", "key-id": 8, "value-id": 9, "values": "int"}},
      {"name": "v", "field-id": 10, "type": {"type": "record", "name": "v", "logicalType": "variant", "fields": [
          {"name": "metadata", "type": "bytes"}, {"name": "value", "type": "bytes"}]}})",
                 2, [&](avro::Encoder& out, int row) {
                   out.write_long(1);
                   out.write_bytes("gone");
                   out.write_long(row);
                   if (row == 0) {
                     out.write_bool(true);
                     out.write_float(1.5);
                   }
                   out.write_items(std::vector<int>(2 - 2 * row), [&, first = true](int) mutable {
                     if (out.write_presence(std::exchange(first, false))) out.write_bytes("x");
                   });
                   out.write_items(std::vector{row}, [&](int value) {
                     out.write_bytes("k");
                     out.write_long(value);
                   });
                   out.write_bytes(variant.metadata);
                   out.write_bytes(variant.value);
                 });
  evolve({column(2, "s", struct_type({column(4, "a", "double"), column(3, "b", "boolean")})),
          column(10, "v", "variant"),
          column(7, "m", map_type({TypeKind::String}, {TypeKind::Long}, false, 8, 9)),
          column(5, "l", list_type({TypeKind::String}, false, 6))});
  EXPECT_THAT(scan(file), ElementsAre("{1.5,true}|[1]|[k,0]|[x,null]", "null|[1]|[k,1]|[]"));
  evolve({column(2, "s", struct_type({column(11, "c", "int")}))});
  EXPECT_THAT(scan(file), ElementsAre("{null}", "null"));
}

TEST_F(OtherFormats, AvroRowsAreCountedAcrossBlocksAndBatches) {
  evolve({column(1, "n", "long")});
  DataFile file = write_avro_numbers(5, 100'000);
  EXPECT_THAT(scan({{file}}, {select({"_pos"}), where("n IN (5, 100004)")}),
              ElementsAre("0", "99999"));
  for (const int64_t claimed : {99'999, 100'001}) {
    file.record_count = claimed;
    EXPECT_THAT([&] { scan(file, "n < 0"); }, Fails(ErrorKind::Corrupt, "holds 100000 rows"));
    EXPECT_THAT([&] { scan({{file}}, ReadRequest()); }, Fails(ErrorKind::Corrupt, file.path));
  }
}

TEST_F(OtherFormats, DataAndDeleteFilesOfAllFormatsMixInOneScan) {
  evolve({column(1, "n", "long")});
  const DataFile parquet = write_parquet("[[1], [2]]");
  const DataFile avro = write_avro_numbers(3, 2);
  const DataFile orc = write_orc("struct<n:bigint>", {1}, 2, [](orc::ColumnVectorBatch& rows) {
    for (int row = 0; row < 2; ++row) child<orc::LongVectorBatch>(rows, 0).data[row] = 5 + row;
  });
  const auto positions = std::make_shared<DataFile>(write_orc(
      "struct<file_path:string,pos:bigint>", {reserved::kDeleteFilePath, reserved::kDeletePosition},
      1, [&](orc::ColumnVectorBatch& rows) {
        put(child<orc::StringVectorBatch>(rows, 0), 0, avro.path);
        child<orc::LongVectorBatch>(rows, 1).data[0] = 1;
      }));
  positions->content = FileContent::PositionDeletes;
  const auto keys = std::make_shared<DataFile>(write_avro_numbers(5, 1));
  keys->content = FileContent::EqualityDeletes;
  keys->equality_ids = {1};
  EXPECT_THAT(
      scan({{parquet, 1, {keys}}, {avro, 1, {positions}}, {orc, 1, {keys, positions}}}, {schema()}),
      ElementsAre("1", "2", "3", "6"));

  for (const DataFile& file : {avro, orc}) {
    const std::string bytes = test::read_file(file.path);
    test::write_file(file.path, bytes.substr(0, bytes.size() - 5));
    EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, file.path));
  }
}

}  // namespace
}  // namespace bergy::read_test
