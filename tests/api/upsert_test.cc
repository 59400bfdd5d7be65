#include "support/row_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using namespace std::string_literals;

class Upserts : public RowModeTest {};
INSTANTIATE_TEST_SUITE_P(In, Upserts, every_row_mode(), row_mode_name);

class UpsertWriters : public WarehouseTest {};

const UpsertOptions kById{.on = {"id"}};

Batch batch_of(const std::vector<std::pair<int64_t, std::string>>& pairs) {
  return next_batch(*sales(pairs));
}

BatchReader sales_between(int64_t first, int64_t end, const std::string& region) {
  std::vector<std::pair<int64_t, std::string>> pairs;
  for (int64_t id = first; id < end; ++id) pairs.emplace_back(id, region);
  return sales(pairs);
}

TEST_P(Upserts, EveryStoredRowOfAKeyIsUpdatedAndNewKeysAreInserted) {
  Table table = make("t", {}, {"region"});
  table.update_schema({SetIdentifierFields{{{"id"}}}});
  table.append(sales({{1, "eu"}, {2, "eu"}, {2, "us"}}));
  const RowsResult result = table.upsert(sales({{2, "asia"}, {3, "eu"}}));
  EXPECT_EQ(result.updated_rows, 2);
  EXPECT_EQ(result.inserted_rows, 1);
  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "2 asia", "2 asia", "3 eu"));
}

TEST_P(Upserts, AKeyOfSeveralColumnsMatchesAsAWholeAndSchemasCanMerge) {
  Table table = make("t");
  table.append(sales({{1, "eu"}, {2, "us"}}));
  Schema wider = sales_schema();
  wider.fields.push_back({.id = 3, .name = "n", .type = {TypeKind::Long}});
  table.upsert(rows_of(wider, {{1L, "us"s, 7L}, {2L, "us"s, 8L}}),
               {.on = {"region", "id"}, .write = {.merge_schema = true}});
  EXPECT_THAT(stored("t"), ElementsAre("1 eu null", "1 us 7", "2 us 8"));
}

TEST_P(Upserts, FilesOutsideTheKeysRangeAreNotOpened) {
  Table table = make("t");
  for (const int64_t first : {0, 1000, 2000}) table.append(sales_between(first, first + 500, "eu"));
  const Lines files = data_files(table);
  io->clear_calls();
  table.upsert(sales_between(1200, 1700, "us"), kById);
  EXPECT_THAT(opened(files), ElementsAre(files[1]));
  io->clear_calls();
  table.upsert(sales({{600, "us"}, {3000, "us"}}), kById);
  EXPECT_THAT(opened(files), IsEmpty());
}

TEST_P(Upserts, ASourceLargerThanMemorySpills) {
  make("t").append(sales_between(0, 30'000, "old"));
  Runtime small = runtime;
  small.memory_bytes = 1 << 20;
  Table table = Catalog("default", open(io), small).table("t");
  const RowsResult result = table.upsert(sales_between(15'000, 45'000, "new"), kById);
  EXPECT_EQ(result.updated_rows, 15'000);
  EXPECT_EQ(table.scan({.where = "region = 'old' AND id < 15000"}).count(), 15'000);
  EXPECT_EQ(table.scan({.where = "region = 'new' AND id >= 15000"}).count(), 30'000);
  EXPECT_EQ(table.scan().count(), 45'000);
}

TEST_P(Upserts, BadKeysAndABrokenSourceCommitNothing) {
  Table table = make("t");
  table.append(sales({{1, "eu"}}));
  const Lines before = files_on_disk();
  const auto upserting = [&](BatchReader rows, Lines on = {"id"}) {
    return [&, rows, on] { table.upsert(rows, {.on = on}); };
  };
  const auto broken = [](ErrorKind kind) {
    const BatchReader good = sales({{1, "us"}});
    return make_reader(good->schema(), [=] {
      if (Batch batch = next_batch(*good)) return batch;
      fail(kind, "the source broke");
    });
  };
  const auto invalid = [](const char* text) { return Fails(ErrorKind::InvalidArgument, text); };
  EXPECT_THAT(upserting(sales({{5, "a"}, {1, "b"}, {5, "c"}})), invalid("id = 5"));
  EXPECT_THAT(upserting(rows_of(sales_schema(), {{1L, Value()}}), {"region"}), invalid("null"));
  EXPECT_THAT(upserting(rows_of({.fields = {sales_schema().fields[1]}}, {{"a"s}})),
              invalid("lack the key column 'id'"));
  EXPECT_THAT(upserting(sales({{1, "a"}}), {}), invalid("identifier fields"));
  EXPECT_THAT(upserting(nullptr), invalid("null"));
  EXPECT_THAT(upserting(broken(ErrorKind::Io)), Fails(ErrorKind::Io, "the source broke"));
  EXPECT_THAT(upserting(broken(ErrorKind::Conflict)), invalid("cannot be read again"));
  EXPECT_EQ(files_on_disk(), before);
}

TEST_P(Upserts, RowsUnderEqualityDeletesAreChangedLikeAnyOthers) {
  Table table = make("t");
  for (const int64_t first : {0, 3, 6}) table.append(sales_between(first, first + 3, "a"));
  UpsertWriter writer = table.upsert_writer(kById);
  writer.remove(batch_of({{0, ""}, {3, ""}, {4, ""}, {5, ""}, {8, ""}}));
  writer.commit();
  EXPECT_EQ(table.upsert(sales({{0, "b"}, {1, "b"}, {6, "b"}}), kById).updated_rows, 2);
  EXPECT_THAT(stored("t"), ElementsAre("0 b", "1 b", "2 a", "6 b", "7 a"));
  EXPECT_EQ(table.truncate().deleted_rows, 5);
}

TEST_P(Upserts, ARewriteKeepsTheEqualityDeletesOutsideItsCondition) {
  Table table = make("t");
  UpsertWriter writer = table.upsert_writer(kById);
  for (const int64_t first : {0, 10}) {
    table.append(sales_between(first, first + 3, "old"));
    writer.remove(batch_of({{first, ""}}));
    writer.commit();
  }
  table.update(set_region("new"), "id = 2");
  table.overwrite(sales({{12, "new"}}), "id = 12");
  EXPECT_THAT(stored("t"), ElementsAre("1 old", "11 old", "12 new", "2 new"));
}

TEST_F(UpsertWriters, TheLastWordOnAKeyWinsWithoutReadingTheTable) {
  Table table = create("t");
  table.append(sales({{1, "old"}, {2, "old"}, {3, "old"}}));
  const std::string file = data_files(table)[0];
  io->clear_calls();
  UpsertWriter writer = table.upsert_writer(kById);
  writer.upsert(batch_of({{1, "a"}, {4, "a"}, {5, "a"}, {5, "b"}}));
  writer.remove(batch_of({{2, ""}, {3, ""}, {4, ""}}));
  writer.upsert(batch_of({{1, "b"}, {3, "b"}}));
  const WriteResult result = writer.commit({{"offset", "17"}});
  EXPECT_THAT(io->locations("open"), testing::Not(testing::Contains(file)));
  EXPECT_EQ(result.added_rows, 3);
  EXPECT_THAT(stored("t"), ElementsAre("1 b", "3 b", "5 b"));

  EXPECT_FALSE(writer.commit().snapshot);
  writer.upsert(batch_of({{1, "c"}}));
  writer.commit();
  EXPECT_THAT(stored("t"), ElementsAre("1 c", "3 b", "5 b"));
}

TEST_F(UpsertWriters, DeletesReachOtherPartitionsAndOlderSpecs) {
  for (const std::string term : {"region", "bucket(4, id)"}) {
    const std::string name = term.substr(0, 6);
    Table table = create(name, {}, {term});
    table.append(sales({{1, "eu"}, {2, "eu"}}));
    UpsertWriter writer = table.upsert_writer(kById);
    writer.upsert(batch_of({{1, "us"}}));
    writer.commit();
    table.update_spec({AddPartitionField{parse_term("truncate(10, id)")}});
    writer.upsert(batch_of({{2, "us"}}));
    writer.commit();
    EXPECT_THAT(stored(name), ElementsAre("1 us", "2 us"));
    EXPECT_THAT(table.metadata()->spec().fields, SizeIs(2));
  }
}

TEST_F(UpsertWriters, DeletesReachRowsThatARivalAddedUnderANewSpec) {
  Table table = create("t", {}, {"bucket(4, id)"});
  UpsertWriter writer = table.upsert_writer(kById);
  writer.upsert(batch_of({{1, "ours"}}));
  just_before_next_swap([&] {
    rival.table("t").update_spec({AddPartitionField{parse_term("region")}});
    rival.table("t").append(sales({{1, "rival"}}));
  });
  writer.commit();
  EXPECT_THAT(stored("t"), ElementsAre("1 ours"));
}

TEST_F(UpsertWriters, ARefusedBatchOrAFailedCommitLosesNothing) {
  UpsertWriter writer = create("t").upsert_writer({.on = {"region"}});
  writer.upsert(batch_of({{1, "eu"}}));
  EXPECT_THAT([&] { writer.upsert(make_batch(sales_schema(), {{{2L, "eu"s}, {3L, Value()}}})); },
              Fails(ErrorKind::InvalidArgument, "null"));
  io->before = [](std::string_view operation, const std::string& location) {
    if (operation == "create" && location.ends_with(".metadata.json")) {
      fail(ErrorKind::Io, "the disk broke");
    }
  };
  EXPECT_THAT([&] { writer.commit(); }, Fails(ErrorKind::Io));
  io->before = nullptr;
  writer.commit();
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
}

TEST_F(UpsertWriters, WaitingRowsNeverLandInAnotherColumnOfTheSameName) {
  UpsertWriter writer = create("t").upsert_writer(kById);
  writer.upsert(batch_of({{1, "eu"}}));
  rival.table("t").update_schema(
      {RenameColumn{{"region"}, "area"},
       AddColumn{.field = {.name = "region", .type = {TypeKind::String}}}});
  EXPECT_THAT([&] { writer.commit(); }, Fails(ErrorKind::InvalidArgument, "renamed"));
}

}  // namespace
}  // namespace bergy::test
