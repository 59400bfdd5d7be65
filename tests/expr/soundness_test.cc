// Random predicates over the awkward values of each type, judged against a plain reading of the
// specification.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "base/error.h"
#include "base/overloaded.h"
#include "expr/bounds.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

constexpr int kRounds = 1000;

struct Domain {
  const char* type;
  std::vector<std::string> values;
};

const std::vector<std::string> kFloats = {"-Infinity", "-1.5", "-0.0",     "0.0",
                                          "0.1",       "1e30", "Infinity", "NaN"};
const std::vector<std::string> kTimes = {"1968-12-31 23:59:59.999999",
                                         "1969-01-01",
                                         "1969-12-31",
                                         "1969-12-31 00:00:00.999999",
                                         "1969-12-31 23:00",
                                         "1969-12-31 23:59:59.999999",
                                         "1970-01-01",
                                         "1970-01-01 00:00:00.000001",
                                         "1970-01-01 01:00",
                                         "2024-02-29 23:59:59.999999",
                                         "2024-03-01"};
const std::vector<Domain> kDomains = {
    {"boolean", {"false", "true"}},
    {"int",
     {"-2147483648", "-2147483640", "-11", "-10", "-1", "0", "1", "9", "10", "2147483646",
      "2147483647"}},
    {"long",
     {"-9223372036854775808", "-2147483649", "-2147483648", "-10", "-1", "0", "9", "10",
      "2147483646", "9223372036854775807"}},
    {"float", kFloats},
    {"double", kFloats},
    {"decimal(3, 1)", {"-99.9", "-1.1", "-1", "-0.1", "0", "0.9", "1", "99.9"}},
    {"date",
     {"-5877641-06-23", "1968-12-31", "1969-01-01", "1969-12-31", "1970-01-01", "1970-01-31",
      "1970-02-01", "+5881580-07-11"}},
    {"time", {"00:00", "00:00:00.000001", "23:59:59.999999"}},
    {"timestamp", kTimes},
    {"timestamptz_ns", kTimes},
    {"string", {"", "a", "a%", "a'\\", "ab", "abc", "abx", "aé", "aéz", "b", "é", "😀😀😀"}},
    {"binary", {"", "00", "0000", "000000", "7f", "80", "80ff", "80ff61", "ff"}},
    {"fixed[2]", {"0000", "00ff", "8000", "ffff"}},
    {"uuid",
     {"10000000-0000-0000-1000-000000000000", "10000000-0000-0000-9000-000000000000",
      "20000000-0000-0000-1000-000000000000", "20000000-0000-0000-9000-000000000000",
      "f0000000-0000-0000-0000-000000000000"}}};

bool is_nan(const Value& value) {
  return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value));
}

std::partial_ordering relate(const Value& a, const Value& b) {
  if (a.is_null()) return std::partial_ordering::unordered;
  if (std::holds_alternative<double>(a)) return std::get<double>(a) <=> std::get<double>(b);
  return a <=> b;
}

bool passes(const Predicate::Test& test, const Value& x) {
  const auto versus = [&] { return relate(x, test.literals.front().value); };
  const auto is_listed = [&] {
    return std::ranges::any_of(test.literals,
                               [&](const Literal& each) { return relate(x, each.value) == 0; });
  };
  const auto has_prefix = [&] {
    return !x.is_null() &&
           std::get<std::string>(x).starts_with(std::get<std::string>(test.literals.front().value));
  };
  switch (test.op) {
    case Op::IsNull: return x.is_null();
    case Op::NotNull: return !x.is_null();
    case Op::IsNan: return is_nan(x);
    case Op::NotNan: return !is_nan(x);
    case Op::Lt: return versus() < 0;
    case Op::LtEq: return versus() <= 0;
    case Op::Gt: return versus() > 0;
    case Op::GtEq: return versus() >= 0;
    case Op::Eq:
    case Op::In: return is_listed();
    case Op::NotEq:
    case Op::NotIn: return !is_listed();
    case Op::StartsWith: return has_prefix();
    case Op::NotStartsWith: return !has_prefix();
  }
  return false;
}

bool holds(const Predicate& predicate, const Value& x) {
  const auto each = [&](const Predicate& operand) { return holds(operand, x); };
  return std::visit(
      Overloaded{
          [](bool constant) { return constant; },
          [&](const Predicate::Test& test) { return passes(test, x); },
          [&](const Predicate::And& all) { return std::ranges::all_of(all.operands, each); },
          [&](const Predicate::Or& any) { return std::ranges::any_of(any.operands, each); },
          [&](const Predicate::Not& inner) { return !each(inner.operand.front()); },
      },
      predicate.node);
}

// A table of one column, `x`, and a seeded source of predicates and files for it.
struct World {
  explicit World(const Domain& domain)
      : type(parse_primitive_type(domain.type)), schema{.fields = {{1, "x", type}}} {
    for (const std::string& text : domain.values) rows.push_back(parse_value(type, text));
    rows.emplace_back();
  }

  size_t pick(size_t count) { return random() % count; }

  Literal constant() {
    const Value& value = rows[pick(rows.size())];
    return value.is_null() || is_nan(value) ? constant() : Literal{type, value};
  }

  Predicate test() {
    const auto op = static_cast<Op>(pick(type.kind == TypeKind::String ? 14 : 12));
    if ((op == Op::IsNan || op == Op::NotNan) && !type.is_floating()) return test();
    Predicate::Test result{{"x"}, op};
    const size_t count = op == Op::In || op == Op::NotIn ? 1 + pick(4) : (op >= Op::Lt ? 1 : 0);
    while (result.literals.size() < count) result.literals.push_back(constant());
    return Predicate(std::move(result));
  }

  Predicate predicate(int depth = 2) {
    const size_t choice = depth == 0 ? 0 : pick(6);
    if (choice < 3) return test();
    if (choice == 3) return negate(predicate(depth - 1));
    std::vector<Predicate> operands = {predicate(depth - 1), predicate(depth - 1)};
    return choice == 4 ? all_of(std::move(operands)) : any_of(std::move(operands));
  }

  // Half of the time, UUIDs are ordered as Java does: by signed halves.
  ColumnMetrics measure(std::vector<Value> values) {
    const int64_t count = std::ssize(values);
    const auto nulls = static_cast<int64_t>(
        std::erase_if(values, [](const Value& value) { return value.is_null(); }));
    const auto nans = static_cast<int64_t>(std::erase_if(values, is_nan));
    ColumnMetrics metrics{.field_id = 1};
    if (pick(5) > 0) metrics.value_count = count;
    if (pick(5) > 0) metrics.null_count = nulls;
    if (pick(5) > 0) metrics.nan_count = nans;
    if (values.empty()) return metrics;
    const bool is_signed = type.kind == TypeKind::Uuid && pick(2) == 0;
    std::ranges::sort(values, {}, [&](Value key) {
      if (is_signed) {
        for (const size_t sign : {0, 8}) std::get<std::string>(key)[sign] ^= '\x80';
      }
      return key;
    });
    if (pick(5) > 0) metrics.lower_bound = encode_value(type, view_of(values.front()));
    if (pick(5) > 0) metrics.upper_bound = encode_value(type, view_of(values.back()));
    return metrics;
  }

  Type type;
  Schema schema;
  std::vector<Value> rows;
  std::mt19937 random{7};
};

// Stops at the first failure, and names the predicate.
void for_many_predicates(
    const std::function<void(World&, const Predicate&, const Filter&)>& check) {
  for (const Domain& domain : kDomains) {
    World world(domain);
    for (int round = 0; round < kRounds; ++round) {
      const Predicate predicate = world.predicate();
      check(world, predicate, bind_predicate(predicate, world.schema));
      ASSERT_FALSE(testing::Test::HasFailure()) << domain.type << ": " << to_string(predicate);
    }
  }
}

bool row_matches(const Filter& filter, const Value& x) {
  return matches(filter, PartitionSpec{.fields = {{1, 1, "x"}}}, Partition(1, x));
}

TEST(Soundness, BindingNegatingAndPrintingKeepTheMeaning) {
  for_many_predicates([](World& world, const Predicate& predicate, const Filter& filter) {
    const Filter negated = negate(filter);
    const Filter reread = bind_predicate(to_string(filter, world.schema), world.schema);
    const Filter reparsed = bind_predicate(to_string(predicate), world.schema);
    EXPECT_EQ(to_string(Predicate(to_string(predicate))), to_string(predicate));
    for (const Value& x : world.rows) {
      const bool expected = holds(predicate, x);
      EXPECT_EQ(row_matches(filter, x), expected);
      EXPECT_EQ(row_matches(negated, x), !expected);
      EXPECT_EQ(row_matches(reread, x), expected);
      EXPECT_EQ(row_matches(reparsed, x), expected);
    }
  });
}

// The right partition for `x`, or Java's where the right one does not fit. Nothing if neither does.
std::optional<Value> partition_of(const Transform& transform, const Type& type, const Value& x) {
  try {
    return transform.apply(type, view_of(x));
  } catch (const Error&) {
    if (transform.kind != TransformKind::Truncate) return std::nullopt;
    const int64_t width = transform.parameter;
    if (const auto* unscaled = std::get_if<Int128>(&x))
      return Value(*unscaled - (*unscaled % width + width) % width);
    const int64_t number = std::get<int64_t>(x);
    const uint64_t wrapped = static_cast<uint64_t>(number) - (number % width + width) % width;
    return Value(type.kind == TypeKind::Int ? int64_t{static_cast<int32_t>(wrapped)}
                                            : static_cast<int64_t>(wrapped));
  }
}

TEST(Soundness, ProjectionsNeitherLoseNorClaimARow) {
  int pruned = 0;
  int claimed = 0;
  for_many_predicates([&](World& world, const Predicate& predicate, const Filter& filter) {
    for (const char* name : {"identity", "bucket[3]", "truncate[1]", "truncate[2]", "truncate[10]",
                             "year", "month", "day", "hour", "void"}) {
      const Transform transform = parse_transform(name);
      if (!transform.accepts(world.type)) continue;
      const PartitionSpec spec{.fields = {{1, 1000, "p", transform}}};
      const Filter inclusive = project_inclusive(filter, spec);
      const Filter strict = project_strict(filter, spec);
      for (const Value& x : world.rows) {
        const std::optional<Value> value = partition_of(transform, world.type, x);
        if (!value) continue;
        const bool might = matches(inclusive, spec, Partition(1, *value));
        const bool must = matches(strict, spec, Partition(1, *value));
        EXPECT_TRUE(holds(predicate, x) ? might : !must)
            << name << ' ' << format_value(world.type, x);
        EXPECT_TRUE(transform.kind != TransformKind::Identity || might == must);
        pruned += might ? 0 : 1;
        claimed += must ? 1 : 0;
      }
    }
  });
  EXPECT_GT(std::min(pruned, claimed), 100 * kRounds);
}

TEST(Soundness, BoundsNeitherLoseNorClaimARow) {
  int pruned = 0;
  int claimed = 0;
  for_many_predicates([&](World& world, const Predicate& predicate, const Filter& filter) {
    for (size_t count = 1; count <= 4; ++count) {
      std::vector<Value> values;
      while (values.size() < count) values.push_back(world.rows[world.pick(world.rows.size())]);
      const DataFile file{.record_count = std::ssize(values), .metrics = {world.measure(values)}};
      const bool might = might_match(filter, file);
      const bool must = must_match(filter, file);
      for (const Value& x : values)
        EXPECT_TRUE(holds(predicate, x) ? might : !must) << format_value(world.type, x);
      pruned += might ? 0 : 1;
      claimed += must ? 1 : 0;
    }
  });
  EXPECT_GT(std::min(pruned, claimed), 4 * kRounds);
}

TEST(Soundness, TheBoundsOfAConstantDecideExactly) {
  for_many_predicates([](World& world, const Predicate& predicate, const Filter& filter) {
    for (const Value& x : world.rows) {
      const BoundsOf constant = [&](const Filter::Test&) {
        return bounds_from_constant(view_of(x));
      };
      EXPECT_EQ(might_match(filter, constant), holds(predicate, x));
      EXPECT_EQ(must_match(filter, constant), holds(predicate, x));
    }
  });
}

}  // namespace
}  // namespace bergy
