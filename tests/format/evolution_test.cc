#include "format/name_mapping.h"
#include "format/schema_change.h"
#include "format/spec_change.h"
#include "format/table_definition.h"
#include "support/errors.h"

namespace bergy {
namespace {

using enum TypeKind;
using Place = ColumnPosition::Kind;
using test::Fails;
using testing::ElementsAre;
constexpr auto kInvalid = ErrorKind::InvalidArgument;

Type point() { return struct_type({{0, "x", {Int}, true}, {0, "y", {Float}}}); }

TableDefinition definition(int version, std::vector<std::string> partition_by = {}) {
  return {.schema = {.fields = {{0, "id", {Int}, true},
                                {0, "d", {Date}},
                                {0, "price", decimal_type(9, 2)},
                                {0, "p", point(), true},
                                {0, "l", list_type(point())},
                                {0, "m", map_type(point(), point())}}},
          .partition_by = std::move(partition_by),
          .properties = {{"format-version", std::to_string(version)}},
          .location = "file:/t"};
}

class Evolving {
 public:
  explicit Evolving(const TableDefinition& definition)
      : table(apply_updates(
            nullptr, updates_to_create(definition, "f79c3e09-677c-4bbd-a479-3f349cb785e7"), 0)) {}

  void apply(const TableUpdates& updates) { table = apply_updates(&table, updates, 0); }
  void change(const std::vector<SchemaChange>& changes) { apply(evolve_schema(table, changes)); }
  void repartition(const std::vector<SpecChange>& changes) { apply(evolve_spec(table, changes)); }
  auto attempt(SchemaChange change) const {
    return [=, this] { evolve_schema(table, {&change, 1}); };
  }

  const Field& field(const ColumnPath& path) const { return table.schema().field(path); }
  std::string type_of(const ColumnPath& path) const { return to_string(field(path).type); }

  std::vector<std::string> spec() const {
    std::vector<std::string> fields;
    for (const PartitionField& field : table.spec().fields)
      fields.push_back(
          format_text("{} {} {}", field.field_id, field.name, to_string(field.transform)));
    return fields;
  }

  TableMetadata table;
};

SpecChange add(std::string_view term, std::string name = "") {
  return AddPartitionField{parse_term(term), std::move(name)};
}
SpecChange drop(std::string_view term) { return DropPartitionField{parse_term(term)}; }

ColumnPath inside(ColumnPath parent, std::string name) {
  parent.push_back(std::move(name));
  return parent;
}

const std::vector<ColumnPath> kStructs = {{"p"}, {"l", "element"}, {"m", "value"}};

TEST(SchemaChange, SafeChangesWorkInStructsListsAndMapsAndKeepIds) {
  for (const int version : {1, 2, 3}) {
    for (const ColumnPath& at : kStructs) {
      Evolving t(definition(version));
      const int32_t x = t.field(inside(at, "x")).id;
      const int32_t next = t.table.last_column_id + 1;
      t.change({AddColumn{at, {.name = "z", .type = list_type({String})}, {Place::After, "x"}},
                WidenColumn{inside(at, "x"), {Long}}, WidenColumn{inside(at, "y"), {Double}},
                RenameColumn{inside(at, "x"), "w"}, SetColumnRequired{inside(at, "w"), false},
                SetColumnDoc{inside(at, "w"), "wide"},
                MoveColumn{inside(at, "y"), {Place::First}}});
      EXPECT_EQ(t.type_of(at), "struct<y: double, w: long, z: list<string>>");
      EXPECT_TRUE(t.field(inside(at, "w")) == (Field{x, "w", {Long}, false, "wide"}));
      EXPECT_EQ(t.field(inside(at, "z")).id, next);

      t.change({DropColumn{inside(at, "z")}});
      t.change({AddColumn{at, {.name = "z", .type = {Int}}, {Place::Before, "y"}}});
      EXPECT_EQ(t.type_of(at), "struct<z: int, y: double, w: long>");
      EXPECT_EQ(t.field(inside(at, "z")).id, next + 2);
    }
  }
}

TEST(SchemaChange, UnsafeChangesAreRefusedAtEveryDepth) {
  const Evolving t(definition(3));
  for (const ColumnPath& at : kStructs) {
    const ColumnPath x = inside(at, "x");
    const ColumnPath y = inside(at, "y");
    EXPECT_THAT(t.attempt(AddColumn{at, {0, "z", {Int}, true}}), Fails(kInvalid, "stored rows"));
    EXPECT_THAT(t.attempt(AddColumn{at, {0, "x", {Int}}}), Fails(kInvalid, "already exists"));
    EXPECT_THAT(t.attempt(AddColumn{x, {0, "z", {Int}}}), Fails(kInvalid, "not a struct"));
    EXPECT_THAT(t.attempt(RenameColumn{x, "y"}), Fails(kInvalid, "already exists"));
    EXPECT_THAT(t.attempt(RenameColumn{x, ""}), Fails(kInvalid, "needs a name"));
    EXPECT_THAT(t.attempt(SetColumnRequired{y, true}), Fails(kInvalid, "nulls"));
    EXPECT_THAT(t.attempt(MoveColumn{x, {Place::After, "id"}}), Fails(kInvalid, "no such column"));
    EXPECT_THAT(t.attempt(MoveColumn{x, {Place::After, "x"}}), Fails(kInvalid, "itself"));
    EXPECT_THAT(t.attempt(WidenColumn{at, {Int}}), Fails(kInvalid, "safe promotion"));
    EXPECT_THAT(t.attempt(SetColumnDefault{x, std::string("one")}), Fails(kInvalid, "default"));
    EXPECT_THAT(t.attempt(DropColumn{inside(at, "q")}), Fails(ErrorKind::NotFound));
    const std::vector<SchemaChange> drop_all = {DropColumn{x}, DropColumn{y}};
    EXPECT_THAT([&] { evolve_schema(t.table, drop_all); }, Fails(kInvalid, "every field"));
  }
}

TEST(SchemaChange, MapKeysAndThePartsOfCollectionsAreFixed) {
  const Evolving t(definition(2));
  EXPECT_THAT(t.attempt(AddColumn{{"m", "key"}, {0, "z", {Int}}}),
              Fails(kInvalid, "keys of a map"));
  EXPECT_THAT(t.attempt(WidenColumn{{"m", "key", "x"}, {Long}}), Fails(kInvalid, "keys of a map"));
  EXPECT_THAT(t.attempt(DropColumn{{"m", "key", "y"}}), Fails(kInvalid, "keys of a map"));
  EXPECT_THAT(t.attempt(SetColumnRequired{{"m", "key"}, false}), Fails(kInvalid, "keys of a map"));
  EXPECT_THAT(t.attempt(DropColumn{{"m", "value"}}), Fails(kInvalid, "fixed part"));
  EXPECT_THAT(t.attempt(RenameColumn{{"l", "element"}, "item"}), Fails(kInvalid, "fixed part"));
}

TEST(SchemaChange, OnlyTheSpecificationsPromotionsAreAllowed) {
  const std::vector<std::string> names = {"boolean",        "int",
                                          "long",           "float",
                                          "double",         "decimal(9, 2)",
                                          "decimal(10, 2)", "decimal(12, 3)",
                                          "date",           "time",
                                          "timestamp",      "timestamptz",
                                          "timestamp_ns",   "timestamptz_ns",
                                          "string",         "uuid",
                                          "fixed[16]",      "binary"};
  const auto promotions = [&](int version) {
    std::vector<std::string> allowed;
    for (const std::string& from : names) {
      for (const std::string& to : names) {
        if (from != to &&
            can_promote(parse_primitive_type(from), parse_primitive_type(to), version))
          allowed.push_back(from + '>' + to);
      }
    }
    return join(allowed, " ");
  };
  EXPECT_EQ(promotions(2), "int>long float>double decimal(9, 2)>decimal(10, 2)");
  EXPECT_EQ(promotions(3), promotions(2) + " date>timestamp date>timestamp_ns");
  EXPECT_THAT(Evolving(definition(2)).attempt(WidenColumn{{"d"}, {Timestamp}}),
              Fails(kInvalid, "format version 3"));
}

TEST(SchemaChange, AColumnOfUnknownTypeMayBecomeAnything) {
  Evolving t(definition(3));
  t.change({AddColumn{{}, {0, "u", {Unknown}}}});
  t.change({WidenColumn{{"u"}, point()}});
  EXPECT_EQ(t.field({"u", "y"}).id, t.table.last_column_id);
}

TEST(SchemaChange, ADateIsNotWidenedIfItsPartitionValuesWouldChange) {
  Evolving by_month(definition(3, {"month(d)"}));
  by_month.change({WidenColumn{{"d"}, {Timestamp}}});
  EXPECT_EQ(by_month.type_of({"d"}), "timestamp");
  for (const char* term : {"d", "bucket(4, d)"}) {
    Evolving t(definition(3, {term}));
    t.repartition({drop(term)});
    EXPECT_THAT(t.attempt(WidenColumn{{"d"}, {Timestamp}}), Fails(kInvalid, "would change"));
  }
}

TEST(SchemaChange, TheInitialDefaultNeverChangesButFollowsAPromotion) {
  const AddColumn required{{}, {0, "since", {Date}, true, "", int64_t{1}}};
  EXPECT_THAT(Evolving(definition(2)).attempt(required), Fails(kInvalid, "format version 3"));
  Evolving t(definition(3));
  t.change({required});
  EXPECT_TRUE(t.field({"since"}).write_default == Value(int64_t{1}));
  t.change({SetColumnDefault{{"since"}, int64_t{2}}, WidenColumn{{"since"}, {Timestamp}}});
  EXPECT_TRUE(t.field({"since"}).initial_default == Value(int64_t{86'400'000'000}));
  EXPECT_TRUE(t.field({"since"}).write_default == Value(int64_t{172'800'000'000}));
}

TEST(SchemaChange, NestedDefaultsFollowTheirFields) {
  const auto list_of = [](std::vector<Value> fields) {
    return Value(std::vector<Value>(1, Value(std::move(fields))));
  };
  Evolving t(definition(3));
  t.change({AddColumn{{}, {0, "n", list_type(point()), false, "", list_of({int64_t{1}, 2.0})}},
            MoveColumn{{"n", "y"}, {Place::First}}});
  EXPECT_TRUE(t.field({"n"}).initial_default == list_of({2.0, int64_t{1}}));
  t.change({SetColumnDefault{{"n"}, list_of({4.0, int64_t{3}})}, DropColumn{{"n", "y"}}});
  EXPECT_TRUE(t.field({"n"}).initial_default == list_of({int64_t{1}}));
  EXPECT_TRUE(t.field({"n"}).write_default == list_of({int64_t{3}}));
}

TEST(SchemaChange, AColumnInUseIsDroppedOnlyOnceItIsFree) {
  for (const int version : {1, 2}) {
    TableDefinition in_use = definition(version, {"bucket(4, p.x)"});
    in_use.order_by = {"price"};
    Evolving t(in_use);
    t.change({SetIdentifierFields{{{"id"}}}});
    EXPECT_THAT(t.attempt(DropColumn{{"p"}}), Fails(kInvalid, "partition field"));
    EXPECT_THAT(t.attempt(DropColumn{{"price"}}), Fails(kInvalid, "sort order"));
    EXPECT_THAT(t.attempt(DropColumn{{"id"}}), Fails(kInvalid, "identifier"));
    EXPECT_THAT(t.attempt(SetColumnRequired{{"id"}, false}), Fails(kInvalid, "identifier"));
    t.repartition({drop("bucket(4, p.x)")});
    t.change({DropColumn{{"p"}}, SetIdentifierFields{}, DropColumn{{"id"}}});
    EXPECT_EQ(t.table.schema().fields.size(), 4);
  }
}

TEST(SchemaChange, AColumnCannotTakeThePartitionFieldsName) {
  const Evolving t(definition(2, {"day(d)"}));
  EXPECT_THAT(t.attempt(RenameColumn{{"id"}, "d_day"}), Fails(kInvalid, "partition field"));
}

TEST(SchemaChange, UnionAddsOptionalColumnsAndWidensButNeverNarrows) {
  Evolving t(definition(2));
  const Type wider = struct_type({{0, "X", {Long}}, {0, "z", {String}, true}});
  t.change({UnionByName{
      {.fields = {
           {0, "price", decimal_type(5, 2)}, {0, "l", list_type(wider)}, {0, "d", {Unknown}}}}}});
  EXPECT_EQ(t.type_of({"l"}), "list<struct<x: long, y: float, z: string>>");
  EXPECT_FALSE(t.field({"l", "z"}).required);
  EXPECT_EQ(t.type_of({"price"}), "decimal(9, 2)");
  EXPECT_THAT(t.attempt(UnionByName{{.fields = {{0, "id", {String}}}}}),
              Fails(kInvalid, "int to string"));
  EXPECT_TRUE(
      evolve_schema(t.table, std::vector<SchemaChange>{UnionByName{t.table.schema()}}).empty());
}

TEST(SchemaChange, PropertiesThatNameColumnsFollowThem) {
  const std::string metrics = "write.metadata.metrics.column.";
  Evolving t(definition(2));
  t.apply({update::SetProperties{
      {{metrics + "p.x", "full"},
       {metrics + "d", "none"},
       {std::string(kNameMappingProperty), to_json(make_name_mapping(t.table.schema()))}}}});
  t.change({RenameColumn{{"p"}, "q"}, DropColumn{{"d"}}});
  EXPECT_EQ(t.table.properties.at(metrics + "q.x"), "full");
  EXPECT_FALSE(t.table.properties.contains(metrics + "p.x") ||
               t.table.properties.contains(metrics + "d"));
  const NameMapping mapping =
      parse_name_mapping(text_property(t.table.properties, kNameMappingProperty));
  EXPECT_THAT(mapping.at(3).names, ElementsAre("p", "q"));
}

TEST(SpecChange, Version1KeepsADroppedFieldAsVoid) {
  Evolving t(definition(1, {"id"}));
  t.repartition({drop("id")});
  EXPECT_THAT(t.spec(), ElementsAre("1000 id void"));
  EXPECT_FALSE(t.table.spec().is_partitioned());
  t.repartition({add("id")});
  EXPECT_THAT(t.spec(), ElementsAre("1000 id_1000 void", "1001 id identity"));
  EXPECT_TRUE(evolve_spec(t.table, std::vector{drop("id"), add("id")}).empty());
}

TEST(SpecChange, Version1KeepsPositionsWhenATableIsReplaced) {
  Evolving t(definition(1, {"id", "day(d)"}));
  t.apply(updates_to_replace(t.table, definition(1, {"price", "day(d)"})));
  EXPECT_THAT(t.spec(), ElementsAre("1000 id void", "1001 d_day day", "1002 price identity"));
}

TEST(SpecChange, Version2GivesAReturningFieldItsOldIdAndSpec) {
  Evolving t(definition(2, {"id"}));
  t.repartition({drop("id"), add("month(d)")});
  EXPECT_THAT(t.spec(), ElementsAre("1001 d_month month"));
  t.repartition({drop("d_month"), add("id")});
  EXPECT_THAT(t.spec(), ElementsAre("1000 id identity"));
  EXPECT_EQ(t.table.default_spec_id, 0);
}

TEST(SpecChange, ASecondBucketOfAColumnIsNamedByItsSize) {
  Evolving t(definition(2, {"bucket(4, id)"}));
  t.repartition({add("bucket(16, id)"), add("truncate(10, price)", "band")});
  EXPECT_THAT(t.spec(), ElementsAre("1000 id_bucket bucket[4]", "1001 id_bucket_16 bucket[16]",
                                    "1002 band truncate[10]"));
}

TEST(SpecChange, UnsuitableChangesAreRefused) {
  const Evolving t(definition(2, {"id"}));
  const auto attempt = [&](std::vector<SpecChange> changes) {
    return [&t, changes] { evolve_spec(t.table, changes); };
  };
  EXPECT_THAT(attempt({add("id", "again")}), Fails(kInvalid, "already partitioned"));
  EXPECT_THAT(attempt({add("hour(d)")}), Fails(kInvalid, "type date"));
  EXPECT_THAT(attempt({add("bucket(2, p.y)")}), Fails(kInvalid, "type float"));
  EXPECT_THAT(attempt({add("p")}), Fails(kInvalid, "type struct"));
  EXPECT_THAT(attempt({add("l.x")}), Fails(kInvalid, "inside a list"));
  EXPECT_THAT(attempt({add("year(d)", "price")}), Fails(kInvalid, "name of a column"));
  EXPECT_THAT(attempt({add("year(d)", "n"), add("price", "n")}),
              Fails(kInvalid, "Two partition fields"));
  EXPECT_THAT(attempt({add("year(d)"), add("day(d)")}), Fails(kInvalid, "redundant"));
  EXPECT_THAT(attempt({drop("day(d)")}), Fails(kInvalid, "not partitioned by day(d)"));
  EXPECT_THAT(attempt({add("nothing")}), Fails(ErrorKind::NotFound));
}

}  // namespace
}  // namespace bergy
