#include "data/file_reader.h"
#include "data/read/file_table.h"
#include "format/metadata_columns.h"

namespace bergy::read_test {
namespace {

using DeleteFile = std::shared_ptr<const DataFile>;

class Deletes : public FileTable {
 protected:
  DeleteFile by_position(std::string_view json) {
    DataFile file =
        write_parquet(batch_of({with_id(reserved::kDeleteFilePath, "file_path", arrow::utf8()),
                                with_id(reserved::kDeletePosition, "pos", arrow::int64())},
                               json));
    file.content = FileContent::PositionDeletes;
    return std::make_shared<const DataFile>(std::move(file));
  }

  DeleteFile by_equality(std::vector<int32_t> ids, const Batch& keys) {
    DataFile file = write_parquet(keys);
    file.content = FileContent::EqualityDeletes;
    file.equality_ids = std::move(ids);
    return std::make_shared<const DataFile>(std::move(file));
  }

  DeleteFile by_equality(const std::vector<int32_t>& ids, std::string_view json) {
    return by_equality(ids, batch_of(to_arrow(schema().select(ids))->fields(), json));
  }

  int64_t times_opened(const DeleteFile& file) const {
    return std::ranges::count(io_->locations("open"), file->path);
  }
};

TEST_F(Deletes, CountPositionsFromTheStartOfTheFileWhenRowGroupsAreSkipped) {
  evolve({column(1, "n", "long")});
  const DataFile file = write_parquet(numbers(1, 0, 300), {.row_group_rows = 100});
  const DeleteFile deletes =
      by_position(format_text(R"([["{0}", 50], ["{0}", 250], ["{0}", 5000000000]])", file.path));
  const Rows rows = scan({file, 1, {deletes}}, "n >= 200");
  EXPECT_EQ(rows.size(), 99);
  EXPECT_THAT(rows, testing::Not(testing::Contains("250")));
  EXPECT_EQ(scan({{file, 1, {deletes}}}, {}).size(), 298);
}

TEST_F(Deletes, MatchPositionsToTheirOwnFileAndAreReadOnce) {
  evolve({column(1, "n", "long")});
  const DataFile a = write_parquet(numbers(1, 0, 3));
  const DataFile b = write_parquet(numbers(1, 3, 6));
  const DeleteFile both = by_position(
      format_text(R"([["{1}", 1], ["{0}", 0], ["file://{0}", 2], ["{1}", 1]])", a.path, b.path));
  const DeleteFile more = by_position(format_text(R"([["{}", 2]])", b.path));
  EXPECT_THAT(scan({{a, 1, {both}}, {b, 1, {both, more}}}, {schema()}), ElementsAre("1", "2", "3"));
  EXPECT_EQ(times_opened(both), 1);
  EXPECT_EQ(read_position_deletes(table_, *both).at(b.path), PositionSet::bitmapOfList({1}));
}

TEST_F(Deletes, TellApartTheVectorsOfOnePuffinFileWhichHideOlderPositionFiles) {
  evolve({column(1, "n", "long")});
  const DataFile a = write_parquet(numbers(1, 0, 3));
  const DataFile b = write_parquet(numbers(1, 3, 6));
  const std::vector<FileDeletes> deleted = {
      {.data_file = a.path, .positions = PositionSet::bitmapOfList({0})},
      {.data_file = b.path, .positions = PositionSet::bitmapOfList({1})}};
  const std::vector<DataFile> vectors = write_deletion_vectors(*io_, new_path("puffin"), deleted);
  const DeleteFile older = by_position(format_text(R"([["{}", 2]])", a.path));
  EXPECT_THAT(scan({{a, 1, {older, std::make_shared<DataFile>(vectors[0])}},
                    {b, 1, {std::make_shared<DataFile>(vectors[1])}}},
                   {schema()}),
              ElementsAre("1", "2", "3", "5"));
}

TEST_F(Deletes, FailTheScanWhenTheyCannotBeRead) {
  evolve({column(1, "n", "long"), column(2, "m", "long")});
  const DataFile file = write_parquet("[[1, null]]");
  const auto reading = [&](const DeleteFile& deletes) {
    return [&, deletes] { scan({file, 1, {deletes}}); };
  };

  const DeleteFile lost = by_position("[]");
  io_->remove(std::vector{lost->path});
  EXPECT_THAT(reading(lost), Fails(ErrorKind::NotFound, lost->path));
  const DeleteFile negative = by_position(R"([["a", -1]])");
  EXPECT_THAT(reading(negative), Fails(ErrorKind::Corrupt, negative->path));
  const DeleteFile without_key = by_equality({2}, numbers(1, 0, 1));
  EXPECT_THAT(reading(without_key), Fails(ErrorKind::Corrupt, without_key->path));
  EXPECT_THAT(reading(by_equality({9}, numbers(9, 0, 1))), Fails(ErrorKind::Corrupt, "field 9"));
}

TEST_F(Deletes, TakeNullAsEqualToNullAndToNothingElse) {
  evolve({column(1, "k", "int"), column(2, "s", "string")});
  const DataFile file = write_parquet(R"([[0, ""], [2, "b"], [null, null]])");
  EXPECT_THAT(scan({file, 1, {by_equality({1}, "[[0]]")}}), ElementsAre("2|b", "null|null"));
  EXPECT_THAT(scan({file, 1, {by_equality({1}, "[[null]]")}}), ElementsAre("0|", "2|b"));
  EXPECT_THAT(scan({file, 1, {by_equality({2}, R"([[""]])")}}), ElementsAre("2|b", "null|null"));
  EXPECT_THAT(scan({file, 1, {by_equality({2}, "[[null]]")}}), ElementsAre("0|", "2|b"));
  EXPECT_EQ(scan({file, 1, {by_equality({1}, "[]")}}).size(), 3);
}

TEST_F(Deletes, CompareColumnsThatAreDroppedNestedPromotedOrNotSelected) {
  const Field nested = column(4, "s", struct_type({column(5, "n", "int")}));
  evolve({column(1, "v", "int"), column(2, "k1", "string"), column(3, "k2", "int"), nested});
  const DataFile file = write_parquet(
      R"([[1, "a", -1, [1]], [2, "a", 2, [2]], [3, "b", -1, [3]], [4, "c", 4, null], [5, "d", 5, [5]]])");
  const DeleteFile pair = by_equality({3, 2}, R"([["a", -1]])");
  const DeleteFile inner = by_equality({5}, "[[[2]], [[null]]]");
  evolve({column(1, "v", "int"), column(3, "k2", "long"), nested});
  const DeleteFile wide = by_equality({3}, "[[5]]");
  EXPECT_THAT(scan({{file, 1, {pair, inner, wide}}}, {select({"v"}), where("v > 0")}),
              ElementsAre("3"));
}

TEST_F(Deletes, KeepTheColumnsOfAKeyApart) {
  evolve({column(1, "a", "string"), column(2, "b", "string")});
  const DataFile file = write_parquet(R"([["ab", "c"], ["a", "bc"], [null, "x"], ["x", null]])");
  EXPECT_THAT(scan({file, 1, {by_equality({1, 2}, R"([["a", "bc"], [null, "x"]])")}}),
              ElementsAre("ab|c", "x|null"));
}

TEST_F(Deletes, ApplyToEachFileOnlyWhatItsTaskLists) {
  evolve({column(1, "n", "long")});
  for (const int64_t far : {int64_t{9}, INT64_MIN, INT64_MAX}) {
    const DataFile file = write_parquet(format_text("[[1], [2], [3], [null], [{}]]", far));
    const DeleteFile first = by_equality({1}, "[[1], [2], [null]]");
    const DeleteFile second = by_equality({1}, format_text("[[2], [3], [{}]]", far));
    EXPECT_THAT(
        scan({{file, 1, {first, second}}, {file, 2, {second}}, {file, 2, {first}}}, {schema()}),
        ElementsAre("1", "null", "3", std::to_string(far)));
    EXPECT_EQ(times_opened(second), 1);
  }
}

TEST_F(Deletes, HandleManyKeysWhetherCloseTogetherOrFarApart) {
  evolve({column(1, "n", "long")});
  for (const int64_t step : {1, 1'000'000}) {
    const DataFile file = write_parquet(numbers(1, 0, 100'000 * step, step));
    EXPECT_THAT(scan({file, 1, {by_equality({1}, numbers(1, step, 99'998 * step, step))}}),
                ElementsAre("0", std::to_string(99'998 * step), std::to_string(99'999 * step)));
  }
}

}  // namespace
}  // namespace bergy::read_test
