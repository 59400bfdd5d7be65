#include "format/variant.h"

#include "support/errors.h"

namespace bergy {
namespace {

using test::Fails;

std::string json_of(std::string_view value_hex, std::string_view metadata_hex = "010000") {
  return variant_to_json(from_hex(metadata_hex).value(), from_hex(value_hex).value());
}

std::string there_and_back(std::string_view json) {
  const Variant variant = variant_from_json(json);
  return variant_to_json(variant.metadata, variant.value);
}

TEST(Variant, DecodesPrimitives) {
  EXPECT_EQ(json_of("00"), "null");
  EXPECT_EQ(json_of("08"), "false");
  EXPECT_EQ(json_of("10feff"), "-2");
  EXPECT_EQ(json_of("380000c03f"), "1.5");
  EXPECT_EQ(json_of("1c000000000000f87f"), R"("NaN")");
  EXPECT_EQ(json_of("2002c6feffff"), "-3.14");
  EXPECT_EQ(json_of("2cffffffff"), R"("1969-12-31")");
  EXPECT_EQ(json_of("4c0100000000000000"), R"("1970-01-01T00:00:00.000000001")");
  EXPECT_EQ(json_of("3c040000000a0b0c0d"), R"("CgsMDQ==")");
  EXPECT_EQ(json_of("09220a"), R"("\"\n")");
  EXPECT_EQ(json_of("5000112233445566778899aabbccddeeff"),
            R"("00112233-4455-6677-8899-aabbccddeeff")");
}

TEST(Variant, DecodesAnObjectWhoseValuesLieInAnotherOrder) {
  EXPECT_EQ(json_of("02020001010003040c07", "11020001026162"), R"({"a":7,"b":true})");
}

TEST(Variant, EncodesFieldsInOrderOfNameAndNumbersInTheFewestBytes) {
  const Variant variant = variant_from_json(R"({"b": 0, "a": "x", "b": 300})");
  EXPECT_EQ(to_hex(variant.metadata), "01020001026261");
  EXPECT_EQ(to_hex(variant.value), "020201000002050578102c01");
}

TEST(Variant, KeepsNumbersExact) {
  for (const char* json : {"-9223372036854775808", "18446744073709551615", "0.10", "-0.001",
                           "12345678901234567890123456789012345678", "1e+100"}) {
    EXPECT_EQ(there_and_back(json), json);
  }
}

TEST(Variant, HoldsLargeObjectsArraysAndStrings) {
  std::vector<std::string> fields;
  for (int i = 1000; i < 1300; ++i)
    fields.push_back(format_text(R"("{}":["{}",{{}},[]])", i, std::string(i - 1000, 'x')));
  const std::string object = "{" + join(fields, ",") + "}";
  EXPECT_EQ(there_and_back(object), object);
  const std::string array = "[" + join(std::vector<std::string>(300, "null"), ",") + "]";
  EXPECT_EQ(there_and_back(array), array);
}

TEST(Variant, RefusesTextThatIsNotJsonOrIsNestedTooDeeply) {
  for (const std::string& text :
       {std::string(), std::string("{"), std::string("1 2"), std::string(100'000, '[')}) {
    EXPECT_THAT([&] { variant_from_json(text); }, Fails(ErrorKind::InvalidArgument, "JSON"));
  }
}

TEST(Variant, RefusesToRepeatALongNameWithoutEnd) {
  const std::string name(100'000, 'n');
  const std::string metadata = encode_variant_names(std::vector<std::string_view>{name});
  const std::string null = encode_variant_primitive({}, {});
  const std::string object = encode_variant_object(std::vector<VariantField>{{0, null}});
  const std::string value = encode_variant_array(std::vector<std::string>(20'000, object));
  EXPECT_THAT([&] { variant_to_json(metadata, value); }, Fails(ErrorKind::Corrupt, "too often"));
}

TEST(Variant, RefusesBytesThatAreCutShortOrMakeNoSense) {
  const Variant variant = variant_from_json(R"({"a": [1, "text", 2.5], "b": {"c": null}})");
  for (size_t size = 0; size < variant.value.size(); ++size) {
    EXPECT_THAT([&] { variant_to_json(variant.metadata, variant.value.substr(0, size)); },
                Fails(ErrorKind::Corrupt));
  }
  for (size_t size = 0; size < variant.metadata.size(); ++size) {
    EXPECT_THAT([&] { variant_to_json(variant.metadata.substr(0, size), variant.value); },
                Fails(ErrorKind::Corrupt));
  }
  EXPECT_THAT([] { json_of("fc"); }, Fails(ErrorKind::Corrupt, "unknown type"));
  EXPECT_THAT([] { json_of("00", "020000"); }, Fails(ErrorKind::Corrupt, "version"));
  EXPECT_THAT([] { json_of("030200000100"); }, Fails(ErrorKind::Corrupt, "overlap"));
  EXPECT_THAT([] { json_of("13ffffffff"); }, Fails(ErrorKind::Corrupt, "cut short"));
}

}  // namespace
}  // namespace bergy
