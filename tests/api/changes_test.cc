#include "support/row_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Changes : public RowModeTest {
 protected:
  void SetUp() override {
    table = make("t");
    first = {table->append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}})).snapshot->id};
  }

  // Without the snapshot ids.
  Lines changes(const ChangeOptions& options) const {
    Lines lines = lines_of(table->changes(options));
    for (std::string& line : lines) line.erase(line.rfind(' '));
    return lines;
  }

  std::optional<Table> table;
  AtSnapshot first{};
};
INSTANTIATE_TEST_SUITE_P(In, Changes, every_row_mode(), row_mode_name);

TEST_P(Changes, CopiedAndCompactedRowsAreNoChange) {
  const int64_t id = table->delete_rows("id = 1").snapshot->id;
  table->update(set_region("us"), "id = 2");
  compact(*table);
  table->append(sales({{4, "eu"}}));
  EXPECT_THAT(changes({.from = first}),
              ElementsAre("1 eu DELETE 0", "2 eu DELETE 1", "2 us INSERT 1", "4 eu INSERT 2"));
  EXPECT_THAT(lines_of(table->changes({.from = first, .to = AtSnapshot{id}})),
              ElementsAre(format_text("1 eu DELETE 0 {}", id)));
  EXPECT_THAT(changes({.from = first, .to = first}), IsEmpty());
}

TEST_P(Changes, AnAppendFeedPassesOverEverythingElse) {
  table->update(set_region("us"), "id = 2");
  table->append(sales({{4, "eu"}}));
  table->truncate();
  EXPECT_THAT(lines_of(table->changes({.from = first, .feed = ChangeFeed::Appends})),
              ElementsAre("4 eu"));
}

TEST_P(Changes, UpdatesArePairedOverEveryKindOfDeleteFile) {
  table->upsert(sales({{1, "us"}, {4, "us"}}), {.on = {"id"}});
  UpsertWriter writer = table->upsert_writer({.on = {"id"}});
  writer.upsert(next_batch(*sales({{1, "asia"}, {3, "eu"}})));
  writer.remove(next_batch(*sales({{2, ""}, {9, ""}})));
  writer.commit();
  table->truncate();
  EXPECT_THAT(changes({.from = first, .feed = ChangeFeed::UpdatePairs, .on = {"id"}}),
              ElementsAre("1 asia DELETE 2", "1 asia UPDATE_AFTER 1", "1 eu UPDATE_BEFORE 0",
                          "1 us UPDATE_AFTER 0", "1 us UPDATE_BEFORE 1", "2 eu DELETE 1",
                          "3 eu DELETE 2", "4 us DELETE 2", "4 us INSERT 0"));
}

TEST_P(Changes, WithoutAKeyRowIdsPairUpdates) {
  table->update({{"id", 7L}}, "id = 2");
  const ChangeOptions pairs{.from = first, .feed = ChangeFeed::UpdatePairs};
  if (GetParam().version == 3) {
    EXPECT_THAT(changes(pairs), ElementsAre("2 eu UPDATE_BEFORE 0", "7 eu UPDATE_AFTER 0"));
  } else {
    EXPECT_THAT([&] { changes(pairs); }, Fails(ErrorKind::InvalidArgument, "identifier fields"));
  }
}

TEST_P(Changes, NetChangesLeaveOutWhatWasUndoneAndCountDuplicates) {
  table->append(sales({{4, "eu"}, {5, "eu"}, {5, "eu"}}));
  table->delete_rows("id IN (1, 2, 4)");
  table->append(sales({{1, "eu"}}));
  EXPECT_THAT(changes({.from = first, .feed = ChangeFeed::Net}),
              ElementsAre("2 eu DELETE 1", "5 eu INSERT 0", "5 eu INSERT 0"));
}

TEST_P(Changes, OldRowsComeInTheCurrentSchema) {
  table->update_schema({DropColumn{{"region"}}});
  table->delete_rows("id = 1");
  EXPECT_THAT(changes({}), ElementsAre("1 DELETE 1", "1 INSERT 0", "2 INSERT 0", "3 INSERT 0"));
}

TEST_P(Changes, AStartThatIsNoAncestorIsRefused) {
  const AtSnapshot undone{table->delete_rows("id = 1").snapshot->id};
  table->rollback_to_snapshot(first.id);
  EXPECT_THAT([&] { changes({.from = undone}); }, Fails(ErrorKind::InvalidArgument, "ancestor"));
  EXPECT_THAT([&] { changes({.from = AtSnapshot{42}}); }, Fails(ErrorKind::NotFound, "42"));
}

}  // namespace
}  // namespace bergy::test
