#include "format/schema.h"

#include "format/name_mapping.h"
#include "support/errors.h"

namespace bergy {
namespace {

using enum TypeKind;
using test::Fails;
using testing::ElementsAre;
constexpr auto kInvalid = ErrorKind::InvalidArgument;

Schema nested_schema() {
  const Type key = struct_type({{7, "k1", {Int}}, {8, "k2", {Int}}});
  const Type value = struct_type({{9, "x", {Int}, true}, {10, "y", {Int}}});
  return {.fields = {{1, "id", {Long}, true},
                     {2, "a.b", {Int}},
                     {3, "a", struct_type({{11, "b", {String}, true}})},
                     {4, "m", map_type(key, value, false, 5, 6)}}};
}

TEST(Schema, AColumnWithADotInItsNameWinsOverAPath) {
  const Schema schema = nested_schema();
  EXPECT_THAT(schema.resolve("a.b"), ElementsAre("a.b"));
  EXPECT_THAT(schema.resolve("\"a\".B"), ElementsAre("a", "b"));
  EXPECT_THAT(schema.resolve("m.x"), ElementsAre("m", "value", "x"));
  EXPECT_THAT([&] { schema.resolve("m.value.z"); },
              Fails(ErrorKind::NotFound, "Did you mean 'm.value.x'?"));
}

TEST(Schema, LetterCaseIsIgnoredOnlyWhereThatIsUnambiguous) {
  const Schema schema{.fields = {{1, "ab", {Int}}, {2, "AB", {Int}}}};
  EXPECT_EQ(schema.field({"AB"}).id, 2);
  EXPECT_EQ(schema.find(ColumnPath{"Ab"}), nullptr);
}

TEST(Schema, SelectingInsideAMapKeepsItsKeysWhole) {
  const auto select = [](std::vector<int32_t> ids) {
    return to_string(struct_type(nested_schema().select(ids).fields));
  };
  EXPECT_EQ(select({10, 1}), "struct<id: long, m: map<struct<k1: int, k2: int>, struct<y: int>>>");
  EXPECT_EQ(select({7}), "struct<m: map<struct<k1: int, k2: int>, struct<x: int, y: int>>>");
  EXPECT_EQ(select({99}), "struct<>");
}

TEST(Schema, FreshIdsNumberSiblingsFirstAndKeepThoseOfTheBase) {
  int32_t last = 0;
  const Schema created =
      assign_fresh_ids({.fields = {{10, "a", list_type({Int})}, {20, "b", {Int}, true}},
                        .identifier_field_ids = {20}},
                       last);
  EXPECT_EQ(created.name_of(3), "a.element");
  EXPECT_THAT(created.identifier_field_ids, ElementsAre(2));
  const Schema replaced =
      assign_fresh_ids({.fields = {{1, "b", {Int}}, {2, "z", {Int}}}}, last, &created);
  EXPECT_EQ(replaced.field({"b"}).id, 2);
  EXPECT_EQ(replaced.field({"z"}).id, 4);
  EXPECT_EQ(last, 4);
}

TEST(Schema, ValidationNamesTheFault) {
  const auto with = [](Field field, int version = 3) {
    return [=] {
      Schema schema = nested_schema();
      schema.fields.push_back(field);
      validate(schema, version);
    };
  };
  EXPECT_NO_THROW(with({20, "t", {TimestampNs}})());
  EXPECT_THAT(with({20, "t", list_type({TimestampNs}, false, 21)}, 2),
              Fails(kInvalid, "format version 3"));
  EXPECT_THAT(with({9, "z", {Int}}), Fails(kInvalid, "repeats the id 9"));
  EXPECT_THAT(with({20, "id", {Int}}), Fails(kInvalid, "Two columns"));
  EXPECT_THAT(with({INT32_MAX - 1, "z", {Int}}), Fails(kInvalid, "reserved"));
  EXPECT_THAT(with({20, "z", {Unknown}, true}), Fails(kInvalid, "optional"));
  EXPECT_THAT(with({20, "z", {Int}, false, "", int64_t{1}}, 2),
              Fails(kInvalid, "format version 3"));
  EXPECT_THAT(with({20, "z", {Int}, false, "", std::string("1")}), Fails(kInvalid, "default"));
  EXPECT_THAT(with({20, "z", {Geometry}, false, "", std::string("1")}), Fails(kInvalid, "default"));
}

TEST(Schema, IdentifierFieldsCanNeverBeNull) {
  for (const int32_t id : {2, 3, 9, 11, 99}) {
    Schema schema = nested_schema();
    schema.identifier_field_ids = {id};
    EXPECT_THAT([&] { validate(schema, 2); }, Fails(kInvalid, "dentifier field")) << id;
  }
}

TEST(NameMapping, ANameStaysWithTheFieldThatFirstHadIt) {
  const NameMapping first =
      make_name_mapping({.fields = {{1, "id", {Int}}, {2, "note", {String}}}});
  const NameMapping later = update_name_mapping(
      first, {.fields = {{1, "key", {Int}}, {3, "note", list_type({Int}, false, 4)}}});
  EXPECT_TRUE(later ==
              (NameMapping{{1, {"id", "key"}}, {2, {"note"}}, {3, {}, {{4, {"element"}}}}}));
}

}  // namespace
}  // namespace bergy
