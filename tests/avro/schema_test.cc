#include "avro/schema.h"

#include "avro/iceberg_types.h"
#include "support/errors.h"

namespace bergy::test {
namespace {

using testing::HasSubstr;

TEST(AvroSchema, ReferencesResolveThroughNamespaces) {
  const avro::Node schema =
      avro::parse_schema(R"({"type":"record","name":"r","namespace":"n","fields":[
      {"name":"größe","type":{"type":"fixed","name":"f","size":3},"field-id":"7"},
      {"name":"b","type":["f","null"]}, {"name":"c","type":{"type":"n.f"}}]})");
  EXPECT_EQ(schema.members[0].id, 7);
  EXPECT_EQ(schema.members[1].id, std::nullopt);
  EXPECT_EQ(schema.members[1].type.non_null().size, 3);
  EXPECT_TRUE(schema.members[2].type == schema.members[0].type);
  EXPECT_TRUE(avro::parse_schema(to_json(schema)) == schema);
}

TEST(AvroSchema, MalformedSchemasAreCorrupt) {
  for (const char* json :
       {"", "7", "{}", R"("text")", R"({"type":"array"})", R"({"type":"fixed","name":"f"})",
        R"({"type":"record","name":"r","fields":[1]})",
        R"({"type":"enum","name":"e","symbols":[1]})"}) {
    EXPECT_THAT([&] { avro::parse_schema(json); }, Fails(ErrorKind::Corrupt)) << json;
  }
  EXPECT_THAT([] { avro::parse_schema(std::string(100'000, '[') + std::string(100'000, ']')); },
              Fails(ErrorKind::Corrupt, "deep"));
}

TEST(AvroSchema, ARecordThatContainsItselfIsRefused) {
  const char* json = R"({"type":"record","name":"r","fields":[{"name":"a","type":["null","r"]}]})";
  EXPECT_THAT([&] { avro::parse_schema(json); }, Fails(ErrorKind::Unsupported, "itself"));
}

TEST(AvroSchema, NamesAreSanitisedAsJavaDoes) {
  EXPECT_EQ(avro::sanitize_name("a.b"), "a_x2Eb");
  EXPECT_EQ(avro::sanitize_name("1st col"), "_1st_x20col");
  EXPECT_EQ(avro::sanitize_name("größe_名"), "größe_名");
  EXPECT_EQ(avro::sanitize_name("€😀"), "_x20AC_xD83D_xDE00");
}

TEST(AvroSchema, ASanitisedNameDoesNotTakeAnotherFields) {
  const std::vector<Field> fields = {{.id = 1, .name = "a.b", .type = {TypeKind::Int}},
                                     {.id = 2, .name = "a_x2Eb", .type = {TypeKind::Int}}};
  const avro::Node record = avro::to_avro(fields, "r");
  EXPECT_EQ(record.members[0].name, "a_x2Eb_");
  EXPECT_EQ(record.members[1].name, "a_x2Eb");
  EXPECT_TRUE(to_iceberg(avro::parse_schema(to_json(record))).fields == fields);
}

TEST(AvroSchema, IcebergTypesAreSpelledAsTheSpecificationSays) {
  const auto spelling = [](Type type, bool required = true) {
    const Field field{.id = 1, .name = "a", .type = std::move(type), .required = required};
    return to_json(avro::to_avro({&field, 1}, "r"));
  };
  EXPECT_THAT(spelling({TypeKind::Long}, false),
              HasSubstr(R"({"name":"a","type":["null","long"],"default":null,"field-id":1})"));
  EXPECT_THAT(spelling(decimal_type(9, 2)),
              HasSubstr(R"("size":4,"logicalType":"decimal","precision":9,"scale":2)"));
  EXPECT_THAT(spelling(decimal_type(10, 2)), HasSubstr(R"("size":5)"));
  EXPECT_THAT(spelling(decimal_type(38, 0)), HasSubstr(R"("size":16)"));
  EXPECT_THAT(spelling({TypeKind::TimestampTzNs}),
              HasSubstr(R"("timestamp-nanos","adjust-to-utc":true)"));
  EXPECT_THAT(spelling(list_type({TypeKind::Int}, true, 2)),
              HasSubstr(R"("items":"int","element-id":2)"));
  EXPECT_THAT(spelling(map_type({TypeKind::String}, {TypeKind::Int}, true, 2, 3)),
              HasSubstr(R"({"type":"map","values":"int","key-id":2,"value-id":3})"));
  EXPECT_THAT(spelling(map_type({TypeKind::Int}, {TypeKind::Int}, true, 2, 3)),
              HasSubstr(R"({"name":"value","type":"int","field-id":3}]},"logicalType":"map")"));
}

}  // namespace
}  // namespace bergy::test
