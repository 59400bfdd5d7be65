#include "expr/filter.h"
#include "support/errors.h"

namespace bergy {
namespace {

using enum TypeKind;
using test::Fails;
using Cases = std::vector<std::array<std::string, 2>>;
constexpr auto kInvalid = ErrorKind::InvalidArgument;

const Schema kSchema{.fields = {{1, "id", {Long}, true},
                                {2, "i", {Int}},
                                {3, "f", {Float}},
                                {4, "d", {Double}},
                                {5, "price", decimal_type(4, 2)},
                                {6, "day", {Date}},
                                {7, "ts", {TimestampTz}},
                                {8, "s", {String}},
                                {9, "code", fixed_type(2)},
                                {10, "p", struct_type({{11, "x", {Int}, true}})},
                                {12, "l", list_type({Int}, false, 13)},
                                {14, "u", {Unknown}},
                                {15, "v", {Variant}}}};

void expect_bound(const Cases& cases) {
  for (const auto& [text, bound] : cases)
    EXPECT_EQ(to_string(bind_predicate(text, kSchema), kSchema), bound) << text;
}

TEST(Predicate, ReadsEveryFormAndPrintsOneThatReadsBack) {
  const Cases cases = {
      {" ", "TRUE"},
      {"a=1 or b<>2 and not c", "a = 1 OR (b != 2 AND NOT (c = TRUE))"},
      {"((a < 1)) AND true", "a < 1"},
      {"not not 5 <= a.b", "a.b >= 5"},
      {"false = ok", "ok = FALSE"},
      {"ok is not true", "ok != TRUE"},
      {"a is null or a IS NOT NAN or IsNan(b)", "a IS NULL OR a IS NOT NAN OR b IS NAN"},
      {"a not in (1, -2.50, +3, 1e-3)", "a NOT IN (1, -2.50, 3, DOUBLE '0.001')"},
      {"a not between 1 and 2 and b", "NOT (a >= 1 AND a <= 2) AND b = TRUE"},
      {R"(s like 'it''s\_1\%%')", R"(s LIKE 'it''s\_1\%%')"},
      {"s not like 'all'", "s != 'all'"},
      {R"(`a.b`."in" = 'x')", R"("a.b"."in" = 'x')"},
      {"date >= date '2024-1-2'", "date >= DATE '2024-01-02'"},
      {"x = x'00fF'", "x = X'00ff'"},
      {"größe = 9223372036854775808", "größe = 9223372036854775808"},
      {"timestamptz '2024-01-01 01:00+01' > notes",
       "notes < TIMESTAMPTZ '2024-01-01T00:00:00+00:00'"}};
  for (const auto& [text, printed] : cases) {
    EXPECT_EQ(to_string(Predicate(text)), printed);
    EXPECT_EQ(to_string(Predicate(printed)), printed);
  }
}

TEST(Predicate, ASyntaxErrorPointsAtItsPlace) {
  const Cases cases = {{"a =", "a constant at its end"},
                       {"é = 1 b", "at character 7: b"},
                       {"(a = 1", "')'"},
                       {"a = 'x", "closing quote"},
                       {"a = null", "IS NULL"},
                       {"a != NaN", "IS NAN"},
                       {"a = b", "single quotes"},
                       {"a in ()", "a constant"},
                       {"a = 1x", "a number"},
                       {"a like '%x'", "a prefix"},
                       {"a like 'x_%'", "a prefix"},
                       {"day(ts) = 1", "only function"},
                       {"1 = 1", "a column"},
                       {"a not 1", "IN, LIKE or BETWEEN"},
                       {"a = DATE '2023-02-29'", "2023-02-29"},
                       {"in = 1", "double quotes"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&] { Predicate{text}; }, Fails(kInvalid, message)) << text;
  }
}

TEST(Predicate, DepthIsBoundedButLengthIsNot) {
  EXPECT_THAT([] { Predicate{std::string(100'000, '(')}; },
              Fails(kInvalid, "levels of parentheses"));
  std::string negations;
  std::string alternatives = "id = 0";
  for (int i = 1; i <= 20'000; ++i) {
    negations += "NOT ";
    alternatives += " OR id = " + std::to_string(i);
  }
  EXPECT_EQ(to_string(Predicate(negations + "a = 1")), "a = 1");
  EXPECT_EQ(std::get<Filter::Or>(bind_predicate(alternatives, kSchema).node).operands.size(),
            20'001);
}

TEST(Binding, AConstantThatTheColumnCannotHoldGivesTheEquivalentTest) {
  expect_bound(
      {{"i < 1.5", "i <= 1"},
       {"i >= -1.5", "i > -2"},
       {"i = 1.5", "FALSE"},
       {"i != 1.5", "TRUE"},
       {"i < 3000000000", "i IS NOT NULL"},
       {"i > 3000000000", "FALSE"},
       {"i > -1e300", "i IS NOT NULL"},
       {"id < 9223372036854775808", "TRUE"},
       {"i IN (3, 1, 3.0, 2.5, 3000000000)", "i IN (1, 3)"},
       {"price > 1.005", "price > 1.00"},
       {"price <= -100", "FALSE"},
       {"price = 1", "price = 1.00"},
       {"day < '1969-12-31 10:00'", "day <= DATE '1969-12-31'"},
       {"ts >= '2024-01-01 00:00:00.0000005'", "ts > TIMESTAMPTZ '2024-01-01T00:00:00+00:00'"},
       {"code > X'01'", "code > X'00ff'"},
       {"code < X'00'", "FALSE"},
       {"code >= X'010203'", "code > X'0102'"},
       {"f = 0.1", "f = 0.1"},
       {"f = DOUBLE '0.1'", "FALSE"},
       {"f < DOUBLE '0.1'", "f <= 0.099999994"},
       {"d IN (DOUBLE '-0.0', 0)", "d = 0.0"}});
}

TEST(Binding, NegatedOrderingsTakeInNullAndNan) {
  expect_bound({{"NOT id < 1", "id >= 1"},
                {"NOT i < 1", "i >= 1 OR i IS NULL"},
                {"NOT d > 1", "d <= 1.0 OR d IS NULL OR d IS NAN"},
                {"NOT (i = 1 OR s LIKE 'a%')", "i != 1 AND s NOT LIKE 'a%'"}});
}

TEST(Binding, ARequiredFieldInAnOptionalStructCanBeNull) {
  expect_bound({{"id IS NULL", "FALSE"},
                {"p.x IS NULL", "p.x IS NULL"},
                {"l IS NOT NULL", "l IS NOT NULL"},
                {"u IS NULL AND u != 1", "TRUE"}});
}

TEST(Binding, RefusesWhatCannotBeCompared) {
  const Cases cases = {{"s = 1", "type string"},
                       {"i = 'one'", "type int"},
                       {"day = 5", "type date"},
                       {"i IS NAN", "NaN"},
                       {"i LIKE '1%'", "string column"},
                       {"d = 'NaN'", "IS NAN"},
                       {"l.element = 1", "inside a list"},
                       {"p = 1", "only be tested for null"},
                       {"v = 1", "only be tested for null"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&] { bind_predicate(text, kSchema); }, Fails(kInvalid, message)) << text;
  }
  EXPECT_THAT([] { bind_predicate("prcie = 1", kSchema); },
              Fails(ErrorKind::NotFound, "Did you mean 'price'?"));
  EXPECT_THAT([] { bind_predicate(Predicate(Predicate::Test{{"i"}, Op::Lt}), kSchema); },
              Fails(kInvalid, "one constant"));
}

}  // namespace
}  // namespace bergy
