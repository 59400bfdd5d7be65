#include <cmath>

#include "support/row_tables.h"

namespace bergy::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Row = std::vector<Value>;
using namespace std::string_literals;

class Rows : public RowModeTest {};
INSTANTIATE_TEST_SUITE_P(In, Rows, every_row_mode(), row_mode_name);

class RowFiles : public WarehouseTest {};

Schema one_column(Type type) { return {.fields = {{.id = 1, .name = "x", .type = type}}}; }

TEST_P(Rows, AWholeFileGoesUnreadAndOneWithoutAMatchStays) {
  Table table = make("t");
  table.append(sales({{2, "a"}, {3, "a"}}));
  table.append(sales({{1, "b"}, {9, "b"}}));
  table.append(sales({{4, "c"}, {8, "c"}}));
  table.append(sales({{20, "d"}}));
  const Lines files = data_files(table);
  io->clear_calls();
  EXPECT_EQ(table.delete_rows("id >= 2 AND id <= 4").deleted_rows, 3);
  EXPECT_THAT(opened({files[0], files[3]}), IsEmpty());
  EXPECT_THAT(stored("t"), ElementsAre("1 b", "20 d", "8 c", "9 b"));
  EXPECT_THAT(data_files(table), Contains(files[1]));
  EXPECT_EQ(std::ranges::contains(data_files(table), files[2]), GetParam().merges_on_read);
  EXPECT_EQ(table.scan().summary().delete_files, GetParam().merges_on_read ? 1 : 0);
}

TEST_P(Rows, AChangeThatMatchesNothingCommitsNothing) {
  Table table = make("t");
  EXPECT_FALSE(table.truncate().snapshot);
  table.append(sales({{1, "eu"}, {3, "eu"}}));
  const Lines before = files_on_disk();
  EXPECT_FALSE(table.delete_rows("id = 2").snapshot);
  EXPECT_FALSE(table.update(set_region("us"), "id = 2").snapshot);
  EXPECT_FALSE(table.upsert(sales({}), {.on = {"id"}}).snapshot);
  EXPECT_FALSE(table.overwrite_partitions(sales({})).snapshot);
  EXPECT_EQ(files_on_disk(), before);
}

TEST_P(Rows, NullsAndNansSurviveAComparisonWithOrWithoutMetrics) {
  for (const std::string metrics : {"full", "none"}) {
    Table table = make(metrics, one_column({TypeKind::Double}));
    table.update_properties({{"write.metadata.metrics.default", metrics}});
    table.append(rows_of(table.schema(), {{7.0}, {Value()}}));
    EXPECT_EQ(table.delete_rows("x != 7 AND x IS NOT NULL").deleted_rows, 0);
    EXPECT_EQ(table.delete_rows("x >= 0").deleted_rows, 1);
    table.append(rows_of(table.schema(), {{7.0}, {std::nan("")}}));
    EXPECT_EQ(table.delete_rows("x = 7").deleted_rows, 1);
    EXPECT_THAT(stored(metrics), ElementsAre("NaN", "null"));
  }
}

TEST_P(Rows, TruncatingCountsLiveRowsAndLeavesNoDeletes) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}}));
  table.delete_rows("id = 1");
  const Lines files = data_files(table);
  io->clear_calls();
  EXPECT_EQ(table.truncate().deleted_rows, 2);
  EXPECT_THAT(opened(files), IsEmpty());
  EXPECT_THAT(lines_of(table.inspect("files")), IsEmpty());
}

TEST_P(Rows, AFileGoesWithItsLastRow) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}}));
  table.delete_rows("id = 1");
  table.delete_rows("id = 2");
  EXPECT_THAT(lines_of(table.inspect("files")), IsEmpty());
}

TEST_P(Rows, AnUpdateMovesARowToItsNewPartition) {
  Table table = make("t", {}, {"region"});
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "us"}}));
  EXPECT_EQ(table.update(set_region("us"), "id = 1").updated_rows, 1);
  EXPECT_THAT(stored("t", {.where = "region = 'us'"}), ElementsAre("1 us", "3 us"));
  EXPECT_THAT(stored("t", {.where = "region = 'eu'"}), ElementsAre("2 eu"));
}

TEST_P(Rows, AnUpdateCanComputeItsValues) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "us"}}));
  const auto times_ten = [](const Batch& rows) {
    std::vector<Row> values;
    for (int64_t row = 0; row < rows->num_rows(); ++row) {
      values.push_back({10 * std::get<int64_t>(value_at({TypeKind::Long}, *rows->column(0), row))});
    }
    return make_batch(one_column({TypeKind::Long}), values);
  };
  table.update_with({.set = {"id"}, .from = {"id"}, .compute = times_ten}, "region = 'eu'");
  EXPECT_THAT(stored("t"), ElementsAre("10 eu", "20 eu", "3 us"));
}

TEST_P(Rows, ColumnsThatAreNotAssignedKeepTheirExactValues) {
  Schema schema = sales_schema();
  Row row{int64_t{1}, "eu"s};
  const auto add = [&](Type type, Value value) {
    schema.fields.push_back({.name = format_text("c.{}", row.size()), .type = std::move(type)});
    row.push_back(std::move(value));
  };
  add({TypeKind::Double}, -0.0);
  add({TypeKind::Float}, std::nan(""));
  add(decimal_type(38, 10), Int128{INT64_MAX} * INT64_MAX);
  add({TypeKind::TimestampTz}, INT64_MAX);
  add({TypeKind::Uuid}, std::string(16, '\xfe'));
  add({TypeKind::Binary}, "\0\xff"s);
  add(list_type({TypeKind::Int}), Row{int64_t{1}, Value()});
  add(map_type({TypeKind::String}, {TypeKind::Double}), Row{"k"s, Value()});
  add(struct_type({{.name = "a", .type = {TypeKind::Long}}}), Row{Value()});
  if (GetParam().version == 3) {
    add({TypeKind::TimestampNs}, int64_t{1'000'000'001});
    add({TypeKind::Variant}, Row{"\x01\0\0"s, "\x0c\x07"s});
    add({TypeKind::Unknown}, Value());
  }
  Table table = make("t", schema);
  Row other = row;
  other[0] = int64_t{2};
  table.append(rows_of(table.schema(), {row, other}));
  table.update(set_region("us"), "id = 1");
  table.upsert(sales({{1, "asia"}}), {.on = {"id"}});

  row[1] = "asia"s;
  EXPECT_EQ(stored("t"), lines_of(rows_of(table.schema(), {row, other})));
  EXPECT_THAT(lines_of(table.changes({.feed = ChangeFeed::Net})), SizeIs(2));
  EXPECT_EQ(table.upsert(rows_of(table.schema(), {row}), {.on = {"id"}}).updated_rows, 1);
  EXPECT_EQ(stored("t"), lines_of(rows_of(table.schema(), {row, other})));
}

TEST_P(Rows, OneFieldOfAStructIsAssignedAlone) {
  const Field a{.name = "a", .type = {TypeKind::Long}};
  const Field b{.name = "b", .type = {TypeKind::Date}};
  Table table = make("t", one_column(struct_type({a, b})));
  table.append(rows_of(table.schema(), {{Value(Row{int64_t{1}, int64_t{0}})}, {Value()}}));
  table.update({{"x.b", "1970-01-03"s}});
  EXPECT_EQ(stored("t"), lines_of(rows_of(table.schema(), {{Value(Row{int64_t{1}, int64_t{2}})},
                                                           {Value(Row{Value(), int64_t{2}})}})));
}

TEST_P(Rows, ABadUpdateIsRefusedAndLeavesNoFile) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}}));
  const Lines before = files_on_disk();
  const auto updating = [&](std::vector<Assignment> set) {
    return [&, set] { table.update(set, "id = 1"); };
  };
  EXPECT_THAT(updating({}), Fails(ErrorKind::InvalidArgument, "must assign"));
  EXPECT_THAT(updating({{"regoin", "x"s}}), Fails(ErrorKind::NotFound, "region"));
  EXPECT_THAT(updating({{"id", Value()}}), Fails(ErrorKind::InvalidArgument, "id"));
  EXPECT_THAT(updating({{"id", "seven"s}}), Fails(ErrorKind::InvalidArgument, "seven"));
  EXPECT_THAT(updating({{"id", 1.5}}), Fails(ErrorKind::InvalidArgument, "id"));
  EXPECT_THAT(updating({{"region", "a"s}, {"REGION", "b"s}}),
              Fails(ErrorKind::InvalidArgument, "twice"));
  const ComputedUpdate too_few{.set = {"id"},
                               .compute = [](const Batch& rows) { return rows->Slice(1); }};
  EXPECT_THAT([&] { table.update_with(too_few); }, Fails(ErrorKind::InvalidArgument, "1 rows"));
  EXPECT_EQ(files_on_disk(), before);
}

TEST_P(Rows, AnEnginesChangesComeInAnyOrderButOncePerRow) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}}));
  const std::string file = data_files(table)[0];
  const Schema edits{.fields = {{.id = 1, .name = "f", .type = {TypeKind::String}},
                                {.id = 2, .name = "p", .type = {TypeKind::Long}},
                                {.id = 3, .name = "c", .type = {TypeKind::Int}},
                                {.id = 4, .name = "i", .type = {TypeKind::Long}},
                                {.id = 5, .name = "r", .type = {TypeKind::String}}}};
  const auto merging = [&](std::vector<Row> rows) {
    return [&, rows] {
      table.change_rows(
          {.columns = {{"id"}, {"region"}},
           .clauses = {{RowAction::Delete}, {RowAction::Update, {1}}, {RowAction::Insert, {0}}},
           .rows = rows_of(edits, rows)});
    };
  };
  const Row update{file, 2L, 1L, Value(), "us"s};
  const Row insert{Value(), Value(), 2L, 4L, "ignored"s};
  const Lines before = files_on_disk();
  EXPECT_THAT(merging({insert, update, update}),
              Fails(ErrorKind::InvalidArgument, "more than one source row"));
  EXPECT_THAT(merging({{file, 3L, 0L, Value(), Value()}}),
              Fails(ErrorKind::InvalidArgument, "position 3"));
  EXPECT_THAT(merging({{"other"s, 0L, 0L, Value(), Value()}}),
              Fails(ErrorKind::InvalidArgument, "other"));
  EXPECT_EQ(files_on_disk(), before);
  merging({update, insert, {file, 0L, 0L, Value(), Value()}})();
  EXPECT_THAT(stored("t"), ElementsAre("2 eu", "3 us", "4 null"));
}

TEST_P(Rows, ABranchIsChangedApart) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}}));
  table.delete_rows("id = 1", {.branch = "audit"});
  table.update(set_region("us"), {}, {.branch = "audit"});
  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "2 eu"));
  EXPECT_THAT(stored("t", {.as_of = AtRef{"audit"}}), ElementsAre("2 us"));
}

TEST_P(Rows, OverwritingPartitionsFindsTheirRowsUnderAnOlderSpec) {
  Table table = make("t", {}, {"region"});
  table.append(sales({{1, "eu"}, {11, "eu"}, {2, "us"}, {3, "asia"}}));
  table.overwrite_partitions(sales({{4, "us"}}));
  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "11 eu", "3 asia", "4 us"));
  table.update_spec({AddPartitionField{parse_term("truncate(10, id)")}});
  table.overwrite_partitions(sales({{5, "eu"}}));
  EXPECT_THAT(stored("t"), ElementsAre("11 eu", "3 asia", "4 us", "5 eu"));
}

TEST_P(Rows, StorageThatFailsAtAnyStepLeavesNothing) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "eu"}}));
  const Lines before = files_on_disk();
  for (int step = 0;; ++step) {
    std::atomic<int> calls = 0;
    io->before = [&](std::string_view operation, const std::string&) {
      if (operation != "remove" && calls++ == step) fail(ErrorKind::Io, "the disk broke");
    };
    try {
      table.upsert(sales({{2, "us"}, {3, "us"}}), {.on = {"id"}});
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::Io) << error.what();
      ASSERT_EQ(files_on_disk(), before) << step;
    }
  }
  io->before = nullptr;
  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "2 us", "3 us"));
}

TEST_F(RowFiles, EachCommandFollowsItsOwnMode) {
  Table table = create("t", {{"write.update.mode", "merge-on-read"}});
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}}));
  table.delete_rows("id = 1");
  EXPECT_EQ(table.scan().summary().delete_files, 0);
  table.update(set_region("us"), "id = 2");
  EXPECT_EQ(table.scan().summary().delete_files, 1);
  table.upsert(sales({{3, "us"}}), {.on = {"id"}});
  EXPECT_EQ(table.scan().summary().delete_files, 0);
}

TEST_F(RowFiles, VersionOneAlwaysCopies) {
  Table table = create("t", RowMode{1, true}.properties());
  table.append(sales({{1, "eu"}, {2, "eu"}}));
  table.update(set_region("us"), "id = 1");
  EXPECT_THAT(stored("t"), ElementsAre("1 us", "2 eu"));
  EXPECT_THAT([&] { table.upsert_writer({.on = {"id"}}); },
              Fails(ErrorKind::Unsupported, "version 1"));
}

TEST_F(RowFiles, OneVectorTakesOverEveryEarlierDeleteAndGoesWithItsFile) {
  Table table = create("t", RowMode{2, true}.properties());
  table.append(sales({{0, "eu"}, {1, "eu"}, {2, "eu"}, {3, "eu"}}));
  table.delete_rows("id = 0");
  EXPECT_EQ(table.scan().plan().at(0).deletes.at(0)->format, FileFormat::Parquet);
  table.update_properties({{"format-version", "3"}});
  table.delete_rows("id = 1");
  table.delete_rows("id = 2");
  EXPECT_THAT(lines_of(table.inspect("delete_files")), SizeIs(1));
  const DataFile vector = *table.scan().plan().at(0).deletes.at(0);
  EXPECT_TRUE(vector.is_deletion_vector());
  EXPECT_EQ(vector.record_count, 3);
  compact(table);
  EXPECT_THAT(lines_of(table.inspect("delete_files")), IsEmpty());
  EXPECT_THAT(stored("t"), ElementsAre("3 eu"));
}

TEST_F(RowFiles, RowsKeepTheirIdsAndOnlyChangedOnesGetANewSequenceNumber) {
  for (const bool merges_on_read : {false, true}) {
    const std::string name = merges_on_read ? "read" : "write";
    Table table = create(name, RowMode{3, merges_on_read}.properties());
    table.append(sales({{0, "eu"}, {1, "eu"}, {2, "eu"}, {3, "eu"}}));
    compact(table);
    table.update(set_region("us"), "id = 1");
    table.delete_rows("id = 0");
    table.upsert(sales({{3, "us"}, {4, "us"}}), {.on = {"id"}});
    const Lines columns{"id", "_row_id", "_last_updated_sequence_number"};
    EXPECT_THAT(stored(name, {.where = "id < 4", .select = columns}),
                ElementsAre("1 1 3", "2 2 1", "3 3 5"));
    EXPECT_GT(std::stol(stored(name, {.where = "id = 4", .select = {"_row_id"}}).at(0)), 3);
  }
}

}  // namespace
}  // namespace bergy::test
