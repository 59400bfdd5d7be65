#include "data/read/file_table.h"
#include "format/name_mapping.h"

namespace bergy::read_test {
namespace {

class Projection : public FileTable {
 protected:
  void map_names() {
    metadata_->properties[std::string(kNameMappingProperty)] = to_json(make_name_mapping(schema()));
  }
  void partition_by(int32_t source_id) {
    metadata_->specs[0].fields.push_back({.source_id = source_id,
                                          .field_id = 1000 + source_id,
                                          .name = format_text("p{}", source_id)});
  }
};

Field with_default(Field field, Value value) {
  field.initial_default = std::move(value);
  return field;
}

TEST_F(Projection, MatchesColumnsByIdWhateverTheirNamesAndOrder) {
  evolve({column(1, "a_x2Eb", "int"), column(2, "pos", "string"), column(3, "file_path", "int")});
  const DataFile file = write_parquet(R"([[1, "x", 3]])");
  evolve({column(3, "pos", "int"), column(1, "a.b", "int"), column(4, "file_path", "string")});
  EXPECT_THAT(scan(file), ElementsAre("3|1|null"));
}

TEST_F(Projection, MatchesFieldsByIdInsideStructsListsAndMaps) {
  const auto pair = [](int32_t id) {
    return struct_type({column(id, "a", "int"), column(id + 1, "b", "string")});
  };
  evolve({column(1, "s", pair(10)), column(2, "l", list_type(pair(20), false, 4)),
          column(3, "m", map_type(pair(30), pair(40), false, 5, 6))});
  const DataFile file = write_parquet(
      R"([[[1, "x"], [[2, "y"], null], [[[3, "k"], [4, "z"]]]], [null, null, null], [[5, null], [], []]])");

  const auto changed = [](int32_t id) {
    return struct_type(
        {column(id + 1, "a", "string"), with_default(column(id + 2, "b", "long"), 7L)});
  };
  evolve({column(1, "s", changed(10)), column(2, "l", list_type(changed(20), false, 4)),
          column(3, "m", map_type(pair(30), changed(40), false, 5, 6))});
  EXPECT_THAT(scan(file),
              ElementsAre("{x,7}|[{y,7},null]|[{3,k},{z,7}]", "null|null|null", "{null,7}|[]|[]"));
}

TEST_F(Projection, KeepsTheNullsOfAStructWhoseStoredFieldsWereAllDropped) {
  evolve({column(
      1, "s",
      struct_type({column(2, "m", map_type({TypeKind::Int}, {TypeKind::Int}, false, 3, 4))}))});
  const DataFile file = write_parquet("[[[[[1, 2]]]], [null]]");
  evolve({column(1, "s", struct_type({with_default(column(5, "c", "int"), 7L)}))});
  EXPECT_THAT(scan(file), ElementsAre("{7}", "null"));
  EXPECT_THAT(scan(file, "s.c IS NULL"), ElementsAre("null"));
  EXPECT_THAT(scan(file, "s.c = 7"), ElementsAre("{7}"));
}

TEST_F(Projection, FiltersAnAbsentColumnByItsDefault) {
  evolve({column(1, "id", "int")});
  const DataFile file = write_parquet("[[1]]");
  evolve({column(1, "id", "int"), with_default(column(2, "c", "int"), 7L), column(3, "d", "int"),
          with_default(column(4, "s", struct_type({with_default(column(5, "x", "int"), 0L)})),
                       std::vector<Value>())});
  EXPECT_THAT(scan(file, "c = 7 AND d IS NULL AND s.x = 0"), ElementsAre("1|7|null|{0}"));
  EXPECT_THAT(scan(file, "c IS NULL OR d = 1"), IsEmpty());
  EXPECT_EQ(rows_not_skipped(file, "c = 8"), 0);
}

TEST_F(Projection, GivesNoDefaultToTheFieldOfANullStruct) {
  evolve({column(1, "s", struct_type({column(2, "a", "int")}))});
  const DataFile file = write_parquet("[[[1]], [null]]");
  evolve({column(1, "s",
                 struct_type({column(2, "a", "int"), with_default(column(3, "x", "int"), 7L)}))});
  EXPECT_EQ(scan(file, "s.x = 7").size(), 1);
  EXPECT_THAT(scan(file, "s.x IS NULL"), ElementsAre("null"));
  EXPECT_THAT(scan(file, "s.x != 7"), ElementsAre("null"));
}

TEST_F(Projection, TakesAnAbsentColumnFromItsPartitionBeforeTheMappingAndTheDefault) {
  evolve({column(1, "id", "int"), with_default(column(2, "n", "int"), 7L), column(3, "t", "string"),
          column(4, "s", struct_type({column(5, "x", "int")}))});
  map_names();
  for (const int32_t id : {2, 3, 5}) partition_by(id);
  DataFile file = write_parquet(batch_of(
      {arrow::field("id", arrow::int32()), arrow::field("n", arrow::int32())}, "[[1, 9]]"));
  file.partition = {0L, "", 5L};
  EXPECT_THAT(scan(file, "n = 0 AND t = '' AND s.x = 5"), ElementsAre("1|0||{5}"));
  file.partition = {Value(), Value(), Value()};
  EXPECT_THAT(scan(file), ElementsAre("1|null|null|null"));
}

TEST_F(Projection, UsesTheNameMappingForColumnsFiltersAndStatistics) {
  const Type points = list_type(struct_type({column(5, "x", "int")}), false, 4);
  evolve({column(1, "a", "int"), column(2, "b", "int"), column(3, "l", points)});
  map_names();
  const DataFile file = write_parquet(batch_of(
      {arrow::field("b", arrow::int32()), arrow::field("a", arrow::int32()),
       arrow::field("l", arrow::list(arrow::struct_({arrow::field("x", arrow::int32())})))},
      "[[20, 10, [[1]]]]"));
  evolve({column(1, "c", "int"), column(2, "b", "int"), column(3, "l", points)});
  EXPECT_THAT(scan(file, "c = 10"), ElementsAre("10|20|[{1}]"));
  EXPECT_EQ(rows_not_skipped(file, "c = 20"), 0);
}

TEST_F(Projection, RefusesAFileWithoutIdsWhenTheTableHasNoMapping) {
  evolve({column(1, "a", "int")});
  const DataFile file = write_parquet(batch_of({arrow::field("a", arrow::int32())}, "[[1]]"));
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, "schema.name-mapping.default"));
}

TEST_F(Projection, RefusesAFileThatLacksARequiredColumnOrHoldsAnotherType) {
  evolve({column(1, "a", "string")});
  const DataFile file = write_parquet(R"([["1"]])");
  evolve({{.id = 2, .name = "needed", .type = {TypeKind::Int}, .required = true}});
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, "needed"));
  evolve({column(1, "amount", "int")});
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, "amount"));
  evolve({column(1, "amount", list_type({TypeKind::Int}, false, 2))});
  EXPECT_THAT([&] { scan(file); }, Fails(ErrorKind::Corrupt, file.path));
}

TEST_F(Projection, PromotesValuesAndTheirStatistics) {
  evolve({column(1, "i", "int"), column(2, "f", "float"), column(3, "d", "decimal(5, 2)"),
          column(4, "t", "date")});
  const DataFile file = write_parquet(R"([[-5, 1.5, "-3.00", -1], [null, null, null, null]])");
  evolve({column(1, "i", "long"), column(2, "f", "double"), column(3, "d", "decimal(20, 2)"),
          column(4, "t", "timestamp")});
  EXPECT_THAT(scan(file, "i < 0 AND f = 1.5 AND d < 0 AND t < '1969-12-31T00:00:01'"),
              ElementsAre(testing::StartsWith("-5|1.5|-3.00|1969-12-31T00:00:00")));
  for (const char* miss : {"i > 0", "f > 2", "d > 0", "t > '1969-12-31T00:00:01'"})
    EXPECT_EQ(rows_not_skipped(file, miss), 0) << miss;
}

TEST_F(Projection, FindsNullsInARequiredFieldOfAnOptionalStruct) {
  evolve(
      {column(1, "id", "int"),
       column(2, "p",
              struct_type({{.id = 3, .name = "x", .type = {TypeKind::Int}, .required = true}}))});
  const std::vector<std::vector<Value>> rows = {{1L, Value()}, {2L, std::vector<Value>{5L}}};
  const DataFile file = write_parquet(make_batch(schema(), rows));
  EXPECT_THAT(scan({{file}}, {select({"id"}), where("p.x IS NULL")}), ElementsAre("1"));
}

TEST_F(Projection, FiltersOnAFieldBesideTheSelectedOneOfAStruct) {
  evolve({column(
      1, "s", struct_type({column(2, "a", "int"), column(3, "b", "int"), column(4, "c", "int")}))});
  const DataFile file = write_parquet("[[[1, 2, 3]], [[4, 5, 6]], [[7, 5, 9]]]");
  EXPECT_THAT(
      scan({{file}}, {schema().select(std::vector{2}), where("s.b = 5 AND s.c < 9 AND s.a > 0")}),
      ElementsAre("{4}"));
}

TEST_F(Projection, GivesMetadataColumns) {
  evolve({column(1, "id", "int")});
  partition_by(1);
  DataFile file = write_parquet("[[8], [8]]");
  file.partition = {8L};
  EXPECT_THAT(scan({{file}}, {select({"_pos", "_spec_id", "_partition", "_file"})}),
              ElementsAre("0|0|{8}|" + file.path, "1|0|{8}|" + file.path));
}

TEST_F(Projection, InheritsRowLineageWhereTheFileStoresNone) {
  evolve({column(1, "id", "int")});
  const Schema lineage = select({"id", "_row_id", "_last_updated_sequence_number"});
  DataFile fresh = write_parquet("[[1], [2]]");
  DataFile rewritten = write_parquet(
      batch_of(to_arrow(lineage)->fields(), "[[1, 0, 3], [2, 1, null], [3, null, null]]"));
  EXPECT_THAT(scan({{fresh, 9}}, {lineage}), ElementsAre("1|null|null", "2|null|null"));

  fresh.first_row_id = 10;
  rewritten.first_row_id = 20;
  EXPECT_THAT(scan({{fresh, 8}, {rewritten, 9}}, {lineage}),
              ElementsAre("1|10|8", "2|11|8", "1|0|3", "2|1|9", "3|22|9"));
  const Filter inherited = bind_predicate("_row_id = 22", lineage);
  EXPECT_THAT(scan({{rewritten, 9}}, {select({"id"}), inherited}), ElementsAre("3"));
}

}  // namespace
}  // namespace bergy::read_test
