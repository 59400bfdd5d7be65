#include "format/schema_difference.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

Field column(int32_t id, std::string name, Type type = {TypeKind::Int}) {
  return {.id = id, .name = std::move(name), .type = std::move(type)};
}

std::vector<std::string> between(const Schema& before, const Schema& after) {
  std::vector<std::string> lines;
  for (const SchemaDifference& one : differences_between(before, after)) {
    lines.push_back(format_text("{} {}: {} > {}", to_string(one.kind), one.column,
                                one.from.value_or("-"), one.to.value_or("-")));
  }
  return lines;
}

TEST(SchemaDifference, AColumnThatIsDroppedAndAddedAgainIsAnother) {
  const Type nested = struct_type({column(3, "x")});
  EXPECT_THAT(between({.fields = {column(1, "a")}}, {.fields = {column(2, "a", nested)}}),
              ElementsAre("added a: - > struct<x: int>", "dropped a: int > -"));
}

TEST(SchemaDifference, NestedChangesGoByTheLatestNames) {
  const Schema before{.fields = {column(1, "a", struct_type({column(2, "x")}))}};
  Field changed = column(2, "x", {TypeKind::Long});
  changed.required = true;
  changed.doc = "why";
  changed.write_default = int64_t{7};
  const Schema after{.fields = {column(1, "b", struct_type({changed}))},
                     .identifier_field_ids = {2}};
  EXPECT_THAT(
      between(before, after),
      ElementsAre("renamed b: a > b", "nullability b.x: optional > required", "doc b.x: - > why",
                  "identifier b.x: - > identifier", "type b.x: int > long", "default b.x: - > 7"));
  EXPECT_THAT(between(after, after), ElementsAre());
}

TEST(SchemaDifference, OnlyTheColumnThatMovedIsSaidTo) {
  const Schema abc{.fields = {column(1, "a"), column(2, "b"), column(3, "c")}};
  const Schema cab{.fields = {column(3, "c"), column(1, "a"), column(2, "b")}};
  EXPECT_THAT(between(abc, cab), ElementsAre("moved c: - > first"));
  EXPECT_THAT(between(cab, abc), ElementsAre("moved c: - > after b"));
}

}  // namespace
}  // namespace bergy::test
