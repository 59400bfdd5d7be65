#include "data/conform.h"

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "format/variant.h"
#include "support/errors.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using Values = std::vector<Value>;

Schema schema_of(std::vector<Field> fields) {
  int32_t last_id = 0;
  return assign_fresh_ids({.fields = std::move(fields)}, last_id);
}

// The values of `array` once it has become a column "c" of `type`.
Values as(const Type& type, const ArrayPtr& array) {
  const Schema schema = schema_of({optional_field("c", type)});
  const Batch batch = conform(batch_of({{"c", array}}), schema);
  EXPECT_TRUE(batch->schema()->Equals(*to_arrow(schema), true));
  EXPECT_EQ(batch->ValidateFull().ToString(), "OK");
  Values values;
  for (int64_t row = 0; row < batch->num_rows(); ++row) {
    values.push_back(value_at(schema.fields[0].type, *batch->column(0), row));
  }
  return values;
}

Values as(std::string_view type, const std::shared_ptr<arrow::DataType>& from,
          const std::string& json) {
  return as(parse_primitive_type(type), json_array(from, json));
}

auto Refuses(const std::string& text) { return Fails(ErrorKind::InvalidArgument, text); }

TEST(Conform, CopiesNothingThatAlreadyFits) {
  const Schema schema =
      schema_of({required_field("s", "string"), optional_field("l", list_type({TypeKind::Long}))});
  const Batch given = make_batch(schema, std::vector<Values>{{"é", Values{1L, 2L}}, {"b", {}}});
  const Batch batch = conform(given, schema);
  EXPECT_TRUE(batch->Equals(*given));
  EXPECT_EQ(batch->column_data(0)->buffers[2]->data(), given->column_data(0)->buffers[2]->data());
  EXPECT_EQ(batch->column_data(1)->child_data[0]->buffers[1]->data(),
            given->column_data(1)->child_data[0]->buffers[1]->data());
}

TEST(Conform, MatchesExactNamesBeforeOthersThatDifferInCase) {
  const Schema schema = schema_of(
      {optional_field("ab", "long"), optional_field("AB", "long"), optional_field("c", "long")});
  const Batch batch = conform(long_columns({{"C", {3}}, {"AB", {2}}, {"ab", {1}}}), schema);
  EXPECT_TRUE(batch->Equals(*make_batch(schema, std::vector<Values>{{1L, 2L, 3L}})));
  EXPECT_THAT([&] { conform(long_columns({{"Ab", {1}}}), schema); }, Refuses("letter case"));
  EXPECT_THAT([&] { conform(long_columns({{"c", {1}}, {"C", {1}}}), schema); }, Refuses("twice"));
}

TEST(Conform, RefusesAnExtraColumnAndSuggestsTheNearest) {
  const Schema schema = schema_of({optional_field("amount", "long")});
  EXPECT_THAT([&] { conform(long_columns({{"amuont", {1}}}), schema); }, Refuses("'amount'"));
}

TEST(Conform, FillsMissingFieldsWithTheirWriteDefaults) {
  Field level = required_field("level", "int");
  level.write_default = 7L;
  const Type type =
      struct_type({optional_field("a", "long"), level, optional_field("b", "string")});
  EXPECT_EQ(as(type, json_array(arrow::struct_({{"A", arrow::int8()}}), "[[1], null]")),
            (Values{Values{1L, 7L, {}}, {}}));
  EXPECT_THAT(
      [] {
        conform(long_columns({{"a", {1}}}),
                schema_of({optional_field("a", "long"), required_field("id", "long")}));
      },
      Refuses("'id' is required"));
}

TEST(Conform, LetsARequiredFieldBeNullOnlyUnderANullParent) {
  const Type type = struct_type({required_field("x", "int")});
  const auto from = arrow::struct_({{"x", arrow::int32()}});
  EXPECT_EQ(as(type, json_array(from, "[null, [5]]")), (Values{{}, Values{5L}}));
  EXPECT_THAT([&] { as(type, json_array(from, "[null, [null]]")); }, Refuses("'c.x' is required"));
  EXPECT_THAT(
      [] {
        as(list_type({TypeKind::Int}, true), json_array(arrow::list(arrow::int32()), "[[null]]"));
      },
      Refuses("'c.element' is required"));
}

TEST(Conform, IgnoresWhatLiesHiddenUnderANull) {
  const auto validity = json_array(arrow::boolean(), "[false, true]")->data()->buffers[1];
  const auto lists = json_array(arrow::list(arrow::int64()), "[[99999999999, null], [1]]");
  const auto rows = value_or_throw(arrow::StructArray::Make({lists}, {"l"}, validity));
  EXPECT_EQ(as(struct_type({required_field("l", list_type({TypeKind::Int}, true))}), rows),
            (Values{{}, Value(Values{Value(Values{1L})})}));
}

TEST(Conform, TakesEveryLayoutOfTextAndListsSlicedOrNot) {
  for (const auto& text : {arrow::utf8(), arrow::large_utf8(), arrow::utf8_view(),
                           arrow::dictionary(arrow::int8(), arrow::utf8())}) {
    for (const auto& list : {arrow::list(text), arrow::large_list(text), arrow::list_view(text),
                             arrow::fixed_size_list(text, 2)}) {
      const auto array = json_array(list, R"([["x", "y"], ["a", null], null, ["b", "a"]])");
      EXPECT_EQ(as(list_type({TypeKind::String}), array->Slice(1)),
                (Values{Values{"a", {}}, {}, Values{"b", "a"}}))
          << list->ToString();
    }
  }
}

TEST(Conform, ConvertsTheKeysAndValuesOfAMap) {
  const auto maps = json_array(arrow::map(arrow::large_utf8(), arrow::int16()),
                               R"([[["z", 0]], [["a", 1], ["b", null]], null, []])");
  EXPECT_EQ(as(map_type({TypeKind::String}, {TypeKind::Long}), maps->Slice(1)),
            (Values{Values{"a", 1L, "b", {}}, {}, Values{}}));
}

TEST(Conform, ConvertsValuesThatStayTheSame) {
  using arrow::TimeUnit;
  EXPECT_EQ(as("int", arrow::uint64(), "[7, null]"), (Values{7L, {}}));
  EXPECT_EQ(as("long", arrow::float64(), "[3.0]"), Values{3L});
  EXPECT_EQ(as("float", arrow::float64(), "[0.5]"), Values{0.5});
  EXPECT_EQ(as("double", arrow::decimal128(3, 1), R"(["0.1"])"), Values{0.1});
  EXPECT_EQ(as("double", arrow::decimal128(4, 2), R"(["19.99"])"), Values{19.99});
  EXPECT_EQ(as("double", arrow::decimal256(50, 18), R"(["-0.000000070000000000"])"), Values{-7e-8});
  EXPECT_EQ(as("float", arrow::decimal128(4, 2), R"(["19.99"])"), Values{double{19.99F}});
  EXPECT_EQ(as("decimal(4, 2)", arrow::float64(), "[19.99, null]"), (Values{Int128{1999}, {}}));
  EXPECT_EQ(as("decimal(38, 16)", arrow::float32(), "[0.1]"),
            Values{Int128{1'000'000'000'000'000}});
  EXPECT_EQ(as("decimal(18, 0)", arrow::float64(), "[1e17]"),
            Values{Int128{100'000'000'000'000'000}});
  EXPECT_EQ(as("decimal(5, 2)", arrow::int64(), "[12]"), Values{Int128{1200}});
  EXPECT_EQ(as("decimal(5, 2)", arrow::float64(), "[12.34]"), Values{Int128{1234}});
  EXPECT_EQ(as("decimal(5, 2)", arrow::decimal256(40, 3), R"(["-1.500"])"), Values{Int128{-150}});
  EXPECT_EQ(as("timestamp", arrow::timestamp(TimeUnit::SECOND), "[-1]"), Values{-1'000'000L});
  EXPECT_EQ(as("timestamptz", arrow::timestamp(TimeUnit::NANO, "Asia/Kolkata"), "[5000]"),
            Values{5L});
  EXPECT_EQ(as("timestamptz", arrow::date32(), "[1]"), Values{86'400'000'000L});
  EXPECT_EQ(as("date", arrow::utf8(), R"(["1970-01-03"])"), Values{2L});
  EXPECT_EQ(as("time", arrow::time32(TimeUnit::MILLI), "[2]"), Values{2000L});
  EXPECT_EQ(as("fixed[2]", arrow::binary(), R"(["ab", null])"), (Values{"ab", {}}));
  EXPECT_EQ(as("date", arrow::null(), "[null]"), Values(1));
  const std::string uuid = "f79c3e09-677c-4bbd-a479-3f349cb785e7";
  EXPECT_EQ(as("uuid", arrow::utf8(), "[\"" + uuid + "\"]"), Values{*parse_uuid(uuid)});
}

TEST(Conform, RefusesValuesThatWouldChange) {
  using arrow::TimeUnit;
  const std::vector<std::tuple<std::string, std::shared_ptr<arrow::DataType>, std::string>> cases =
      {{"int", arrow::int64(), "[2147483648]"},
       {"int", arrow::utf8(), R"(["1"])"},
       {"long", arrow::float64(), "[1.5]"},
       {"long", arrow::float64(), "[NaN]"},
       {"long", arrow::float64(), "[9223372036854775808.0]"},
       {"long", arrow::decimal128(3, 1), R"(["1.5"])"},
       {"float", arrow::float64(), "[0.1]"},
       {"double", arrow::int64(), "[9007199254740993]"},
       {"decimal(3, 1)", arrow::int32(), "[100]"},
       {"decimal(3, 1)", arrow::float64(), "[1.25]"},
       {"decimal(3, 1)", arrow::float64(), "[100]"},
       {"decimal(3, 1)", arrow::float64(), "[1e-300]"},
       {"decimal(3, 1)", arrow::float64(), "[NaN]"},
       {"double", arrow::decimal128(19, 0), R"(["9007199254740993"])"},
       {"decimal(3, 1)", arrow::decimal128(5, 2), R"(["1.25"])"},
       {"timestamp", arrow::timestamp(TimeUnit::NANO), "[1]"},
       {"timestamp", arrow::timestamp(TimeUnit::MICRO, "Asia/Kolkata"), "[1]"},
       {"timestamp_ns", arrow::timestamp(TimeUnit::SECOND), "[99999999999]"},
       {"date", arrow::timestamp(TimeUnit::SECOND), "[1]"},
       {"time", arrow::time64(TimeUnit::MICRO), "[86400000000]"},
       {"fixed[2]", arrow::binary(), R"(["abc"])"},
       {"uuid", arrow::utf8(), R"(["sixteen letters."])"},
       {"geometry", arrow::binary(), R"json(["POINT (1 2)"])json"},
       {"variant", arrow::utf8(), R"(["{"])"},
       {"unknown", arrow::int32(), "[1]"}};
  for (const auto& [type, from, json] : cases) {
    EXPECT_THAT([&] { as(type, from, json); }, Refuses("column 'c'")) << type << " from " << json;
  }
}

TEST(Conform, RefusesTextThatIsNotUtf8) {
  // The two halves make a character, but neither is one.
  const auto halves = make_array({TypeKind::String}, Values{"\xC3", "\xA9"});
  EXPECT_THAT([&] { as({TypeKind::String}, halves); }, Refuses("UTF-8"));
}

TEST(Conform, ReadsJsonTextAsVariants) {
  const Variant variant = variant_from_json(R"({"a":1})");
  EXPECT_EQ(as("variant", arrow::utf8(), R"(["{\"a\": 1}", null])"),
            (Values{Values{variant.metadata, variant.value}, {}}));
}

}  // namespace
}  // namespace bergy::test
